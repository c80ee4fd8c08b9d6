using System;
using System.Globalization;
using System.Threading;

// Behaves a little like a service whose load rises and falls: it allocates, keeps a cache, and now
// and then fails to parse a request.
var cache = new byte[20_000][];
var random = new Random();
for (long tick = 0; ; tick++)
{
    int requests = (int)(120 + (100 * Math.Sin(tick / 300.0)));
    for (int request = 0; request < requests; request++)
    {
        cache[random.Next(cache.Length)] = new byte[random.Next(4000)];
        try
        {
            _ = int.Parse(random.Next(500) == 0 ? "many" : "42", CultureInfo.InvariantCulture);
        }
        catch (FormatException)
        {
        }
    }
    Thread.Sleep(10);
}
