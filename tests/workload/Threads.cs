using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Workload;

internal static class Threads
{
    /// <summary>Makes another thread wait for a lock for about 5 ms, so many times.</summary>
    public static void Contend(int times)
    {
        var gate = new object();
        for (int index = 0; index < times; index++)
        {
            var waiter = new Thread(() =>
            {
                lock (gate)
                {
                }
            });
            lock (gate)
            {
                long before = Monitor.LockContentionCount;
                waiter.Start();
                while (Monitor.LockContentionCount == before)
                {
                    Thread.Sleep(1);
                }
                Thread.Sleep(5);
            }
            waiter.Join();
        }
    }

    public static void Churn(int threads)
    {
        for (int index = 0; index < threads; index++)
        {
            var thread = new Thread(() => Faults.Throw(1));
            thread.Start();
            thread.Join();
        }
    }

    /// <summary>Starts threads that throw once, and then wait for good.</summary>
    public static void Park(int threads)
    {
        for (int index = 0; index < threads; index++)
        {
            new Thread(() =>
            {
                Faults.Throw(1);
                Thread.Sleep(Timeout.Infinite);
            })
            { IsBackground = true }.Start();
        }
    }

    /// <summary>Blocks more pool threads than there are, for so many milliseconds.</summary>
    public static void BlockPool(int milliseconds)
    {
        using var release = new ManualResetEventSlim();
        Task[] tasks = Enumerable.Range(0, 4 * Environment.ProcessorCount + 16)
            .Select(_ => Task.Run(() => release.Wait())).ToArray();
        Thread.Sleep(milliseconds);
        release.Set();
        Task.WaitAll(tasks);
    }
}
