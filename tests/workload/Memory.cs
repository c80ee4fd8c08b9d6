using System;
using System.Collections.Generic;
using System.Threading;

namespace Workload;

/// <summary>Allocation and collection. Amounts are in MiB unless a name says otherwise.</summary>
internal static class Memory
{
    // Stores keep the JIT from removing an allocation or moving it to the stack.
    private static readonly object?[] Recent = new object?[4096];
    private static readonly List<Node?> Retained = new();

    private sealed class Node
    {
        public Node? Next;
    }

    private sealed class Finalizable
    {
        ~Finalizable() => Recent[0] = null;
    }

    public static void AllocateSmall(int mebibytes)
    {
        for (long index = 0; index < mebibytes * 1024L; index++)
        {
            Recent[index % Recent.Length] = new byte[1000];
        }
    }

    public static void AllocateLarge(int mebibytes)
    {
        for (int index = 0; index < mebibytes; index++)
        {
            Recent[0] = new long[128 * 1024];
        }
    }

    public static void AllocatePinned(int mebibytes)
    {
#if RUNTIME_6_OR_LATER
        for (int index = 0; index < mebibytes * 16; index++)
        {
            Recent[0] = GC.AllocateArray<char>(32 * 1024, pinned: true);
        }
#endif
    }

    /// <summary>Allocates enough of each of so many array types for the runtime to sample it.</summary>
    public static void AllocateManyTypes(int types)
    {
        Type[] leaves = typeof(object).Assembly.GetExportedTypes();
        int made = 0;
        foreach (Type leaf in leaves)
        {
            if (leaf.IsClass && !leaf.IsAbstract && !leaf.ContainsGenericParameters && made++ < types)
            {
                Recent[0] = Array.CreateInstance(leaf, 20_000);
            }
        }
    }

    /// <summary>Keeps many small objects alive, which makes a full collection slow.</summary>
    public static void Retain(int mebibytes)
    {
        for (int list = 0; list < mebibytes; list++)
        {
            Node? head = null;
            for (int index = 0; index < 1024 * 1024 / 24; index++)
            {
                head = new Node { Next = head };
            }
            Retained.Add(head);
        }
    }

    public static void CollectOften(int times)
    {
        for (int index = 0; index < times; index++)
        {
            GC.Collect(0);
        }
    }

    /// <summary>Starts background collections, with foreground ones inside them.</summary>
    public static void CollectInBackground(int times)
    {
        for (int index = 0; index < times; index++)
        {
            GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            Retain(2);
            GC.Collect(1);
            Thread.Sleep(150);
        }
    }

    public static void RunFinalizers(int objects)
    {
        for (int index = 0; index < objects; index++)
        {
            Recent[0] = new Finalizable();
        }
        Recent[0] = null;
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}
