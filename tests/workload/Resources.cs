using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;

namespace Workload;

/// <summary>Steps that use up descriptors, threads and processes.</summary>
internal static class Resources
{
    private static readonly Stack<int> Descriptors = new();

    /// <summary>Opens descriptors until only <paramref name="left"/> more could be opened.</summary>
    public static void UseDescriptors(int left)
    {
        _ = close(-1); // Binding the function later might need a descriptor.
        for (int descriptor = dup(0); descriptor >= 0; descriptor = dup(0))
        {
            Descriptors.Push(descriptor);
        }
        for (int index = 0; index < left; index++)
        {
            _ = close(Descriptors.Pop());
        }
    }

    public static void FreeDescriptors()
    {
        while (Descriptors.TryPop(out int descriptor))
        {
            _ = close(descriptor);
        }
    }

    /// <summary>Starts threads that go on throwing while the process ends.</summary>
    public static void ThrowInBackground(int threads)
    {
        for (int index = 0; index < threads; index++)
        {
            new Thread(() => Faults.Throw(int.MaxValue)) { IsBackground = true }.Start();
        }
    }

    public static void StartChildren(int count)
    {
        for (int index = 0; index < count; index++)
        {
            using Process child = Process.Start("/bin/true")!;
            child.WaitForExit();
        }
    }

    [DllImport("libc")]
    private static extern int dup(int descriptor);

    [DllImport("libc")]
    private static extern int close(int descriptor);
}
