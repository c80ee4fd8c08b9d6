using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

namespace Workload;

internal sealed class QuietException : Exception
{
}

internal sealed class GenericException<T> : Exception
{
}

internal sealed class Ошибка例外Exception : Exception
{
}

/// <summary>Only counts, which is the least that a library inside the app can do.</summary>
internal sealed class CountingListener : EventListener
{
    private long events;

    protected override void OnEventSourceCreated(EventSource eventSource)
    {
        const long GcContentionExceptionThreading = 0x1C001;
        if (eventSource.Name == "Microsoft-Windows-DotNETRuntime")
        {
            EnableEvents(eventSource, EventLevel.Verbose, (EventKeywords)GcContentionExceptionThreading);
        }
    }

    protected override void OnEventWritten(EventWrittenEventArgs eventData) => events++;
}

/// <summary>Work that shows only through the diagnostics socket.</summary>
internal static class Diagnostics
{
    private static readonly List<Timer> Timers = new();
    private static readonly ConcurrentDictionary<string, long> Types = new();
    private static TaskCompletionSource<bool> pendingAnswer = new();
    private static CountingListener? listener;
    private static Task[] blocked = Array.Empty<Task>();

    /// <summary>Throws message-less, generic and non-ASCII types, each a different number of times.</summary>
    public static void ThrowTypes(int times)
    {
        Exception[] kinds =
        {
            new Exception(), new QuietException(), new GenericException<int>(),
            new GenericException<List<string>>(), new Ошибка例外Exception(),
            new FormatException("a-private-message " + new string('例', 200)),
        };
        for (int kind = 0; kind < kinds.Length; kind++)
        {
            for (int index = 0; index < times + kind; index++)
            {
                try
                {
                    throw kinds[kind];
                }
                catch (Exception)
                {
                }
            }
        }
    }

    /// <summary>Four threads throw in bursts for so many milliseconds, while brief ones come and go.</summary>
    public static void ThrowAmidChurn(int milliseconds)
    {
        long end = Environment.TickCount64 + milliseconds;
        Thread[] throwers = Enumerable.Range(0, 4).Select(_ => new Thread(() =>
        {
            while (Environment.TickCount64 < end)
            {
                Faults.ThrowPaced(10);
            }
        })).ToArray();
        Array.ForEach(throwers, thread => thread.Start());
        while (Environment.TickCount64 < end)
        {
            Threads.Churn(1);
            Thread.Sleep(10);
        }
        Array.ForEach(throwers, thread => thread.Join());
    }

    /// <summary>Queues work items that each block on a task, until "release".</summary>
    public static void SyncOverAsync(int items)
    {
        Task answer = pendingAnswer.Task;
        blocked = Enumerable.Range(0, items).Select(_ => Task.Run(() => answer.Wait())).ToArray();
    }

    public static void Listen() => listener ??= new CountingListener();

    /// <summary>At most 2,000 brief threads a second, each of which throws once.</summary>
    public static void ChurnPaced(int threads)
    {
        const int Starters = 40;
        Thread[] starters = Enumerable.Range(0, Starters).Select(_ => new Thread(() =>
        {
            for (int index = 0; index < threads / Starters; index++)
            {
                Threads.Churn(1);
                Thread.Sleep(20);
            }
        })).ToArray();
        Array.ForEach(starters, thread => thread.Start());
        Array.ForEach(starters, thread => thread.Join());
    }

    public static void Release()
    {
        pendingAnswer.SetResult(true);
        Task.WaitAll(blocked);
        pendingAnswer = new();
    }

    public static void StartTimers(int count) =>
        Timers.AddRange(Enumerable.Range(0, count).Select(_ => new Timer(_ => { }, null, 3_600_000, 3_600_000)));

    /// <summary>Makes another thread wait for a System.Threading.Lock, which is new in .NET 9.</summary>
    public static void ContendLock(int times)
    {
        Type type = Type.GetType("System.Threading.Lock", throwOnError: true)!;
        object gate = Activator.CreateInstance(type)!;
        var enter = (Action)Delegate.CreateDelegate(typeof(Action), gate, "Enter");
        var exit = (Action)Delegate.CreateDelegate(typeof(Action), gate, "Exit");
        for (int index = 0; index < times; index++)
        {
            var waiter = new Thread(new ThreadStart(enter + exit));
            enter();
            long before = Monitor.LockContentionCount;
            waiter.Start();
            SpinWait.SpinUntil(() => Monitor.LockContentionCount != before);
            Thread.Sleep(5);
            exit();
            waiter.Join();
        }
    }

    /// <summary>Writes the exceptions so far, by type, to standard error as a line of JSON.</summary>
    public static void PrintTypes() =>
        Console.Error.WriteLine("{" + string.Join(",", Types.Select(type => $"\"{type.Key}\":{type.Value}")) + "}");

    /// <summary>Writes the bytes that malloc has handed out to standard error. RSS also has the holes between.</summary>
    public static void PrintNativeHeap()
    {
        MallocInfo info = GetMallocInfo();
        Console.Error.WriteLine(info.InArenas + info.InMappings);
    }

    [DllImport("libc.so.6", EntryPoint = "mallinfo2")]
    private static extern MallocInfo GetMallocInfo();

    [StructLayout(LayoutKind.Explicit, Size = 80)]
    private struct MallocInfo
    {
        [FieldOffset(32)] public long InMappings;
        [FieldOffset(56)] public long InArenas;
    }

    public static void CountTypes() => AppDomain.CurrentDomain.FirstChanceException += (_, thrown) =>
        Types.AddOrUpdate(thrown.Exception.GetType().ToString(), 1, (_, count) => count + 1);
}
