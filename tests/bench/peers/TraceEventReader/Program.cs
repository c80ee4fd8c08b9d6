using System;
using System.Diagnostics;
using Microsoft.Diagnostics.Tracing;

// Reads a .trace.zip twice, so that the code is warm, and prints the second pass's CLR events and
// CPU seconds.
for (int pass = 0; pass < 2; pass++)
{
    long events = 0;
    TimeSpan before = Process.GetCurrentProcess().TotalProcessorTime;
    using var source = new CtfTraceEventSource(args[0]);
    source.Clr.All += _ => events++;
    source.Process();
    if (pass == 1)
    {
        Console.WriteLine($"{events} {(Process.GetCurrentProcess().TotalProcessorTime - before).TotalSeconds}");
    }
}
