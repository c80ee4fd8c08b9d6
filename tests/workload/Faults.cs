using System;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Workload;

internal static class Faults
{
    private sealed class SilentException : Exception
    {
    }

    public static void Throw(int times)
    {
        for (int index = 0; index < times; index++)
        {
            Catch(new InvalidOperationException("expected"));
        }
    }

    /// <summary>Throws about 10,000 times a second.</summary>
    public static void ThrowPaced(int times)
    {
        for (int left = times; left > 0; left -= 10)
        {
            Throw(Math.Min(left, 10));
            Thread.Sleep(1);
        }
    }

    /// <summary>Throws four kinds that the runtime's throw tracepoint crashes on or drops.</summary>
    public static void ThrowOddOnes(int times)
    {
        for (int index = 0; index < times; index++)
        {
            Catch(new Exception());
            Catch(new SilentException());
            Catch(new Exception(new string('例', 200)));
            Catch(new Exception(new string('x', 9 * 1024 * 1024)));
        }
    }

    /// <summary>Each round is one throw and two rethrows.</summary>
    public static void Rethrow(int times)
    {
        for (int index = 0; index < times; index++)
        {
            try
            {
                PassOn(() => PassOn(() => throw new FormatException("expected")));
            }
            catch (FormatException)
            {
            }
        }
    }

    private static void PassOn(Action action)
    {
        try
        {
            action();
        }
        catch (FormatException)
        {
            throw;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Catch(Exception exception)
    {
        try
        {
            throw exception;
        }
        catch (Exception)
        {
        }
    }
}
