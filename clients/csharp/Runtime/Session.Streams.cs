#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;
using Google.Protobuf;
using Throng.V1;

namespace Throng
{
    // How a session keeps a stream open, and what it does with each message.
    public sealed partial class Session
    {
        private const double FirstPauseSeconds = 0.05;
        private const double LongestPauseSeconds = 1;
        // Three missed heartbeats, and room for the next to be late.
        private const double MostSilentPeriods = 3.5;

        private readonly Random random = new();
        private double? brokenSince;
        private double pause;
        private string? givenToken; // What the token function last gave.

        private async Task RunAsync()
        {
            try
            {
                while (true)
                {
                    ThrongException error = await AskForTokenAsync().ConfigureAwait(false) ??
                                            await StreamAsync().ConfigureAwait(false);
                    string used = open.Token;
                    if (error.Code == ErrorCode.Unauthenticated)
                        error = await AskForTokenAsync().ConfigureAwait(false) ?? error;
                    double seconds;
                    lock (gate) seconds = PauseAfter(error, open.Token != used);
                    await Task.Delay(TimeSpan.FromSeconds(seconds), ending.Token).ConfigureAwait(false);
                }
            }
            catch (Exception reason)
            {
                End(reason);
            }
        }

        // Once the session has started, a login service that is down is a break like any other.
        private async Task<ThrongException?> AskForTokenAsync()
        {
            try
            {
                string token = options.Token == null ? givenToken ?? open.Token
                                                     : await options.Token().ConfigureAwait(false);
                lock (gate)
                {
                    if (token != givenToken) open.Token = (givenToken = token).Trim();
                }
                return null;
            }
            catch (Exception cause) when (received > 0)
            {
                return new ThrongException(ErrorCode.Unavailable, $"the token function threw: {cause.Message}", cause);
            }
        }

        // Reads one stream to its end, and returns the reason for that.
        private async Task<ThrongException> StreamAsync()
        {
            using IMessageSocket socket = options.Socket();
            using var over = CancellationTokenSource.CreateLinkedTokenSource(ending.Token);
            var stream = new StreamState(received);
            // The server refuses a period that is out of its range, and says so.
            double period = open.HeartbeatSeconds;
            if (period is not (>= 0.1 and <= 3600)) period = DefaultHeartbeatSeconds;
            TimeSpan patience = TimeSpan.FromSeconds(MostSilentPeriods * period);
            Task? sending = null;
            try
            {
                over.CancelAfter(patience);
                await socket.ConnectAsync(address, over.Token).ConfigureAwait(false);
                sending = SendAllAsync(socket, stream, over.Token);
                while (true)
                {
                    over.CancelAfter(patience);
                    ArraySegment<byte> bytes = await socket.ReceiveAsync(over.Token).ConfigureAwait(false);
                    JoinResponse response = JoinResponse.Parser.ParseFrom(bytes.Array, bytes.Offset, bytes.Count);
                    if (response.End != null) return new ThrongException(response.End);
                    lock (gate) OnResponse(stream, response);
                }
            }
            catch (Exception cause)
            {
                string why = over.IsCancellationRequested ? "it has gone silent" : cause.GetBaseException().Message;
                string what = sending == null ? "cannot reach a server at" : "the connection broke to";
                return new ThrongException(ErrorCode.Unavailable, $"{what} {address.Authority}: {why}", cause);
            }
            finally
            {
                over.Cancel();
                if (sending != null) await sending.ConfigureAwait(false);
            }
        }

        private async Task SendAllAsync(IMessageSocket socket, StreamState stream, CancellationToken over)
        {
            byte[]? message;
            lock (gate)
            {
                outbox.Rewind();
                message = new JoinRequest { Open = open }.ToByteArray();
            }
            try
            {
                while (true)
                {
                    await socket.SendAsync(message!, over).ConfigureAwait(false);
                    await UntilAsync(() => (message = NextMessage(stream)) != null, over).ConfigureAwait(false);
                }
            }
            catch (Exception)
            {
                // The reader notices too, and may first get the server's reason.
            }
        }

        // An acknowledgement rides on a request, and goes alone when half the window is used up.
        private byte[]? NextMessage(StreamState stream)
        {
            ulong owed = Math.Max(taken, stream.Acknowledged) - stream.Acknowledged;
            JoinRequest? request = outbox.Next();
            if (stream.OwesHeartbeat) request ??= new JoinRequest { Heartbeat = new Heartbeat() };
            if (request == null && 2 * owed < open.FrameWindow) return null;
            request ??= new JoinRequest();
            stream.OwesHeartbeat = false;
            stream.Acknowledged += owed;
            request.Acknowledge = owed > 0 ? stream.Acknowledged - stream.FramesBefore : 0;
            return request.ToByteArray();
        }

        private void OnResponse(StreamState stream, JoinResponse response)
        {
            if (end != null) return;
            if (response.Heartbeat != null) stream.OwesHeartbeat = true;
            else if (response.Frame != null) OnChunk(stream, response.Frame);
            else OnAnswer(stream, response);
            Notify();
        }

        private void OnChunk(StreamState stream, Frame chunk)
        {
            stream.Partial?.MergeFrom(chunk);
            Frame frame = stream.Partial ?? chunk;
            stream.Partial = frame.LastChunk ? null : frame;
            if (!frame.LastChunk) return;
            if (brokenSince != null && received > 0) Reconnects++;
            brokenSince = null;
            frame.Sequence = ++received;
            open.Resume = new Resume { Epoch = frame.Epoch, AfterTick = frame.Tick };
            frames.Enqueue((frame, TickClock.Now()));
        }

        private void OnAnswer(StreamState stream, JoinResponse response)
        {
            // The stream is about to end, and the next one asks again.
            if (response.Error?.Code == (int)ErrorCode.Unavailable) return;
            if (!outbox.Assemble(response)) return;
            if (outbox.Take(response.RequestId) is not { } asked) return;
            if (response.ViewResult != null)
            {
                open.View = asked.Request.View;
                response.ViewResult.Sequence += stream.FramesBefore;
            }
            if (response.RenewResult != null) open.Token = asked.Request.Renew.Token;
            if (response.Error != null) asked.Answer.SetException(new ThrongException(response.Error));
            else asked.Answer.SetResult(response);
        }

        // The seconds to wait before the next stream. Throws the error if there is to be none.
        private double PauseAfter(ThrongException error, bool newToken)
        {
            ending.Token.ThrowIfCancellationRequested();
            bool gap = error.Code is ErrorCode.OutOfRange or ErrorCode.FailedPrecondition;
            if (gap && options.StartAfresh && open.Resume != null)
            {
                open.Resume = null;
                return 0;
            }
            if (brokenSince == null)
            {
                brokenSince = TickClock.Now();
                pause = FirstPauseSeconds;
                if (newToken) return 0;
            }
            bool curable = newToken ||
                error.Code is ErrorCode.Unavailable or ErrorCode.Cancelled or ErrorCode.Internal or ErrorCode.Unknown;
            if (received == 0 || !curable || TickClock.Now() - brokenSince >= options.ReconnectFor.TotalSeconds)
                throw error;
            // At a random time, or all the clients of a server that restarts would come back at once.
            double seconds = random.NextDouble() * pause;
            pause = Math.Min(2 * pause, LongestPauseSeconds);
            return seconds;
        }

        private sealed class StreamState
        {
            public StreamState(ulong framesBefore) => Acknowledged = FramesBefore = framesBefore;

            public ulong FramesBefore { get; }
            public ulong Acknowledged { get; set; }
            public bool OwesHeartbeat { get; set; }
            public Frame? Partial { get; set; }
        }
    }
}
