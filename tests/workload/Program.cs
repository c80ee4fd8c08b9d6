using System;
using System.Globalization;
using System.Threading;

namespace Workload;

/// <summary>
/// Runs the steps given as arguments, such as "allocate=100 throw=5 report". The step "serve" takes
/// further steps from standard input, a line at a time, and answers each line with a report.
/// </summary>
internal static class Program
{
    private static void Main(string[] steps)
    {
        Account.Start();
        foreach (string step in steps)
        {
            Run(step);
        }
    }

    private static void Run(string step)
    {
        string[] parts = step.Split('=');
        int amount = parts.Length > 1 ? int.Parse(parts[1], CultureInfo.InvariantCulture) : 1;
        switch (parts[0])
        {
            case "serve": Serve(); break;
            case "report": Account.Print(); break;
            case "sleep": Thread.Sleep(amount); break;
            case "allocate": Memory.AllocateSmall(amount); break;
            case "allocate-large": Memory.AllocateLarge(amount); break;
            case "allocate-pinned": Memory.AllocatePinned(amount); break;
            case "allocate-types": Memory.AllocateManyTypes(amount); break;
            case "allocate-varied": Varied.Allocate(amount); break;
            case "retain": Memory.Retain(amount); break;
            case "collect": GC.Collect(amount); break;
            case "collect-often": Memory.CollectOften(amount); break;
            case "collect-background": Memory.CollectInBackground(amount); break;
            case "finalize": Memory.RunFinalizers(amount); break;
            case "throw": Faults.Throw(amount); break;
            case "throw-paced": Faults.ThrowPaced(amount); break;
            case "throw-varied": Varied.Throw(amount); break;
            case "throw-odd": Faults.ThrowOddOnes(amount); break;
            case "rethrow": Faults.Rethrow(amount); break;
            case "contend": Threads.Contend(amount); break;
            case "threads": Threads.Churn(amount); break;
            case "park": Threads.Park(amount); break;
            case "block-pool": Threads.BlockPool(amount); break;
            case "emit": Emitted.RunOddCode(amount); break;
            case "count-types": Diagnostics.CountTypes(); break;
            case "print-types": Diagnostics.PrintTypes(); break;
            case "print-native-heap": Diagnostics.PrintNativeHeap(); break;
            case "throw-types": Diagnostics.ThrowTypes(amount); break;
            case "throw-amid-churn": Diagnostics.ThrowAmidChurn(amount); break;
            case "sync-over-async": Diagnostics.SyncOverAsync(amount); break;
            case "release": Diagnostics.Release(); break;
            case "timers": Diagnostics.StartTimers(amount); break;
            case "contend-lock": Diagnostics.ContendLock(amount); break;
            case "listen": Diagnostics.Listen(); break;
            case "threads-paced": Diagnostics.ChurnPaced(amount); break;
            case "use-descriptors": Resources.UseDescriptors(amount); break;
            case "free-descriptors": Resources.FreeDescriptors(); break;
            case "throw-in-background": Resources.ThrowInBackground(amount); break;
            case "start-children": Resources.StartChildren(amount); break;
            default: throw new ArgumentException($"unknown step {step}");
        }
    }

    private static void Serve()
    {
        while (Console.ReadLine() is string line)
        {
            foreach (string step in line.Split(' ', StringSplitOptions.RemoveEmptyEntries))
            {
                Run(step);
            }
            Account.Print();
        }
    }
}
