using System;
using System.Threading;
using Workload;

/// <summary>
/// Makes another app that has one thread report like the workload, when DOTNET_STARTUP_HOOKS names
/// this assembly. It halts that thread at a throw, so that the counters stand still.
/// </summary>
internal static class StartupHook
{
    private const int Throws = 60;

    public static void Initialize()
    {
        int thrown = 0;
        // Ahead of the account's own handler, which so does not count the throw that is never caught.
        AppDomain.CurrentDomain.FirstChanceException += (_, _) =>
        {
            if (++thrown > Throws)
            {
                Account.Print();
                Thread.Sleep(Timeout.Infinite);
            }
        };
        Account.Start();
    }
}
