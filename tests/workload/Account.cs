using System;
using System.Runtime;
using System.Text;
using System.Threading;

namespace Workload;

/// <summary>The runtime's own counters, as one line of JSON: what clrtap's must equal.</summary>
internal static class Account
{
    private static long exceptions;

    public static void Start() =>
        AppDomain.CurrentDomain.FirstChanceException += (_, _) => Interlocked.Increment(ref exceptions);

    public static void Print()
    {
        Console.Out.Flush();
        string line;
        int collections;
        do
        {
            // Building the line allocates, which may itself start a collection.
            collections = GC.CollectionCount(0);
            line = Describe();
        } while (collections != GC.CollectionCount(0));
        Console.WriteLine(line);
    }

    private static string Describe()
    {
        var json = new StringBuilder("{");
        void Add(string name, long value) => json.Append('"').Append(name).Append("\":").Append(value).Append(',');

        // CollectionCount(n) includes the collections of older generations.
        Add("gen0", GC.CollectionCount(0) - GC.CollectionCount(1));
        Add("gen1", GC.CollectionCount(1) - GC.CollectionCount(2));
        Add("gen2", GC.CollectionCount(2));
        Add("allocated", GC.GetTotalAllocatedBytes(precise: true));
        Add("exceptions", Interlocked.Read(ref exceptions));
        Add("contentions", Monitor.LockContentionCount);
        Add("work_items", ThreadPool.CompletedWorkItemCount);
        Add("server", GCSettings.IsServerGC ? 1 : 0);
#if RUNTIME_6_OR_LATER
        Add("jit_methods", JitInfo.GetCompiledMethodCount());
        Add("jit_il_bytes", JitInfo.GetCompiledILBytes());
        GCMemoryInfo last = GC.GetGCMemoryInfo();
        string[] generations = { "gen0", "gen1", "gen2", "loh", "poh" };
        for (int index = 0; index < generations.Length; index++)
        {
            Add("size_" + generations[index], last.GenerationInfo[index].SizeAfterBytes);
            Add("fragmentation_" + generations[index], last.GenerationInfo[index].FragmentationAfterBytes);
        }
        Add("committed", last.TotalCommittedBytes);
        Add("pinned", last.PinnedObjectsCount);
#endif
#if RUNTIME_8_OR_LATER
        Add("pause_ns", GC.GetTotalPauseDuration().Ticks * 100);
#endif
        json[^1] = '}';
        return json.ToString();
    }
}
