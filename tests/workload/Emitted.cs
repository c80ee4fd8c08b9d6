using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.Loader;

namespace Workload;

/// <summary>Code whose names and origins test every string that an enabled tracepoint carries.</summary>
internal static class Emitted
{
    private static readonly string[] Names =
    {
        "Plain", "捕获异常", "Quote\"Tick`Line\nEnd<b>\u001b[31m", "Half\ud800Pair", new string('n', 1000),
    };

    /// <summary>Each round catches 11 exceptions.</summary>
    public static void RunOddCode(int rounds)
    {
        for (int round = 0; round < rounds; round++)
        {
            foreach (string name in Names)
            {
                RunDynamicMethod(name);
                RunCollectibleType(name);
            }
            RunDynamicMethod("");
            var context = new AssemblyLoadContext(null, isCollectible: true);
            context.LoadFromStream(new MemoryStream(File.ReadAllBytes(typeof(Emitted).Assembly.Location)));
            context.Unload();
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    private static void RunDynamicMethod(string name)
    {
        var method = new DynamicMethod(name, null, null);
        EmitThrowAndCatch(method.GetILGenerator());
        method.Invoke(null, null);
    }

    private static void RunCollectibleType(string name)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(
            new AssemblyName { Name = "程序集" + name.Length }, AssemblyBuilderAccess.RunAndCollect);
        TypeBuilder builder = assembly.DefineDynamicModule("Module").DefineType("Emitted." + name, TypeAttributes.Public);
        EmitThrowAndCatch(builder.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static).GetILGenerator());
        Type type = builder.CreateType()!;
        type.GetMethods(BindingFlags.Public | BindingFlags.Static)[0].Invoke(null, null);
        GC.KeepAlive(Array.CreateInstance(type, 20_000));
    }

    public static void EmitThrowAndCatch(ILGenerator code, ConstructorInfo? exception = null)
    {
        code.BeginExceptionBlock();
        code.Emit(OpCodes.Newobj, exception ?? typeof(Exception).GetConstructor(Type.EmptyTypes)!);
        code.Emit(OpCodes.Throw);
        code.BeginCatchBlock(typeof(Exception));
        code.Emit(OpCodes.Pop);
        code.EndExceptionBlock();
        code.Emit(OpCodes.Ret);
    }
}
