using System;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

namespace Workload;

/// <summary>Work as in a very large app: many long names, in no order, on many threads.</summary>
internal static class Varied
{
    private const int Types = 500;
    private const int MethodsPerType = 4;
    private const int Workers = 64;

    private static readonly Type[] Exceptions = DefineExceptions();
    private static readonly Action[] Catchers = Exceptions
        .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static | BindingFlags.DeclaredOnly))
        .Select(method => (Action)Delegate.CreateDelegate(typeof(Action), method)).ToArray();

    public static void Throw(int times) => OnManyThreads(times, random => Catchers[random.Next(Catchers.Length)]());

    public static void Allocate(int mebibytes) =>
        OnManyThreads(mebibytes * 128, random => GC.KeepAlive(Array.CreateInstance(Exceptions[random.Next(Types)], 1024)));

    private static void OnManyThreads(int times, Action<Random> work)
    {
        Thread[] threads = Enumerable.Range(0, Workers).Select(seed => new Thread(() =>
        {
            var random = new Random(seed);
            for (int index = 0; index < times / Workers; index++)
            {
                work(random);
                if (index % 64 == 63)
                {
                    Thread.Sleep(10); // So many busy threads would starve the monitors.
                }
            }
        })).ToArray();
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
    }

    /// <summary>Each has methods that throw and catch it.</summary>
    private static Type[] DefineExceptions()
    {
        ModuleBuilder module = AssemblyBuilder
            .DefineDynamicAssembly(new AssemblyName("Shop.Fulfilment.Warehouses"), AssemblyBuilderAccess.Run).DefineDynamicModule("Module");
        return Enumerable.Range(0, Types).Select(number =>
        {
            TypeBuilder type = module.DefineType(
                $"Shop.Fulfilment.Warehouses.Region{number % 17}.Reservations.StockReservation{number}Exception",
                TypeAttributes.Public, typeof(Exception));
            ConstructorInfo constructor = type.DefineDefaultConstructor(MethodAttributes.Public);
            for (int method = 0; method < MethodsPerType; method++)
            {
                Emitted.EmitThrowAndCatch(
                    type.DefineMethod($"TryReserveFromFallbackWarehouse{method}", MethodAttributes.Public | MethodAttributes.Static).GetILGenerator(),
                    constructor);
            }
            return type.CreateType()!;
        }).ToArray();
    }
}
