using System.Diagnostics.Tracing;
using OpenTelemetry;
using OpenTelemetry.Metrics;

// Arguments: a port, and the monitor to run in the process: none, listener or opentelemetry.
// Each request allocates about 10 kB and returns JSON; one in a hundred throws and catches.
using IDisposable? monitor = args[1] switch
{
    "listener" => new CountingListener(),
    "opentelemetry" => Sdk.CreateMeterProviderBuilder().AddRuntimeInstrumentation()
        .AddInMemoryExporter(new List<Metric>(), reader => reader.PeriodicExportingMetricReaderOptions.ExportIntervalMilliseconds = 1000)
        .Build(),
    _ => null,
};

WebApplicationBuilder builder = WebApplication.CreateSlimBuilder();
builder.Logging.ClearProviders();
WebApplication app = builder.Build();
long requests = 0;
app.MapGet("/", () =>
{
    try
    {
        ArgumentOutOfRangeException.ThrowIfZero(Interlocked.Increment(ref requests) % 100);
    }
    catch (ArgumentOutOfRangeException)
    {
    }
    return Enumerable.Range(0, 50).Select(number => new Item(number, new string('x', 64))).ToArray();
});
app.Run($"http://127.0.0.1:{args[0]}");

internal sealed record Item(int Number, string Name);

/// <summary>The least that a library built on an in-process listener can do.</summary>
internal sealed class CountingListener : EventListener
{
    private long events;

    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name == "Microsoft-Windows-DotNETRuntime")
        {
            EnableEvents(source, EventLevel.Verbose, (EventKeywords)0x1C019);
        }
    }

    protected override void OnEventWritten(EventWrittenEventArgs written) => events++;
}
