using System;
using System.Collections.Generic;
using System.IO;
using System.Text.Json;
using Microsoft.Diagnostics.Tracing;

// Prints a .nettrace as tests/tools/list_nettrace.cpp does, and to standard error the sums of
// TraceEvent's own reading of the fields.
using var source = new EventPipeEventSource(args[0]);
using var output = new StreamWriter(Console.OpenStandardOutput());
var sums = new SortedDictionary<string, double>();
void Add(string name, double amount = 1) => sums[name] = sums.GetValueOrDefault(name) + amount;

source.Clr.GCStart += start => Add($"gen{start.Depth}");
source.Clr.GCAllocationTick += tick => Add("allocated", tick.AllocationAmount64);
source.Clr.ExceptionStart += thrown => Add("type " + thrown.ExceptionType);
source.Clr.ContentionStop += stop => Add("wait_ns", stop.DurationNs);
source.Clr.MethodJittingStarted += method => Add("il_bytes", method.MethodILSize);
source.Clr.LoaderAssemblyLoad += _ => Add("assemblies");
source.Clr.ThreadPoolWorkerThreadAdjustmentAdjustment += _ => Add("adjustments");
#pragma warning disable CS0618 // The raw time is what is compared.
source.AllEvents += each => output.WriteLine(
    $"{each.TimeStampQPC} {each.ThreadID} {(int)each.ID} {each.Version} {Convert.ToHexStringLower(each.EventData())}");
#pragma warning restore CS0618
source.Process();
Add("lost", source.EventsLost);
Console.Error.WriteLine(JsonSerializer.Serialize(sums));
