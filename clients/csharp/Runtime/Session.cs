#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Threading;
using System.Threading.Tasks;
using Throng.V1;

namespace Throng
{
    /// <summary>What a <see cref="Predictor"/> needs of a session.</summary>
    public interface IInputChannel
    {
        /// <summary>When the frame that was last taken arrived, by <see cref="TickClock.Now"/>.</summary>
        double FrameArrival { get; }

        /// <summary>Any request but an open. An error in the response is thrown.</summary>
        Task<JoinResponse> AskAsync(JoinRequest request);
    }

    /// <summary>
    /// A two-way stream to one world, shaped for a game loop: send input without waiting, and take
    /// the next frame when ready. A loop that falls behind skips states and loses no event.
    /// <para>
    /// When the connection breaks, it connects again, resumes after its last frame and resends what
    /// was not answered. Each batch still applies once, and <c>Frame.Sequence</c> counts on.
    /// </para>
    /// Any thread may call it. Requests reach the world in the order of the calls.
    /// </summary>
    public sealed partial class Session : IInputChannel, IDisposable
    {
        // One frame in hand and one on its way.
        private const uint DefaultWindow = 2;
        private const double DefaultHeartbeatSeconds = 10;

        private readonly Uri address;
        private readonly SessionOptions options;
        private readonly CancellationTokenSource ending = new();

        private readonly object gate = new(); // Guards the rest.
        private readonly Open open; // What the next stream would open with.
        private readonly Outbox outbox = new();
        private readonly Queue<(Frame Frame, double Arrival)> frames = new();
        private TaskCompletionSource<bool>? changed;
        private ulong received;
        private ulong taken;
        private Exception? end;

        private Session(Uri address, Open open, SessionOptions options)
        {
            this.address = address;
            this.open = open;
            this.options = options;
        }

        /// <summary>How often it has got its stream back.</summary>
        public int Reconnects { get; private set; }

        public double FrameArrival { get; private set; }

        /// <summary>
        /// Completes once the first frame is there to take. <paramref name="url"/> is ws://HOST:PORT
        /// or wss://HOST:PORT. A frame window of 0 becomes 2, and a heartbeat of 0 becomes 10 seconds.
        /// </summary>
        public static async Task<Session> JoinAsync(
            string url, Open open, SessionOptions? options = null, CancellationToken cancel = default)
        {
            if (!Uri.TryCreate(url, UriKind.Absolute, out Uri server) ||
                server.Scheme is not ("ws" or "wss") || server.Query != "")
                throw new ArgumentException($"the address must be ws://HOST:PORT or wss://HOST:PORT, not \"{url}\"");
            open = open.Clone();
            if (open.FrameWindow == 0) open.FrameWindow = DefaultWindow;
            if (open.HeartbeatSeconds == 0) open.HeartbeatSeconds = DefaultHeartbeatSeconds;
            var address = new Uri($"{url.TrimEnd('/')}/v1/worlds/{Uri.EscapeDataString(open.World)}/join");
            var session = new Session(address, open, options ?? new SessionOptions());
            _ = session.RunAsync();

            using var patience = CancellationTokenSource.CreateLinkedTokenSource(cancel);
            patience.CancelAfter(session.options.Timeout);
            try
            {
                await session.UntilAsync(session.HasFrame, patience.Token).ConfigureAwait(false);
                return session;
            }
            catch (OperationCanceledException) when (patience.IsCancellationRequested)
            {
                session.Dispose();
                cancel.ThrowIfCancellationRequested();
                throw new ThrongException(ErrorCode.DeadlineExceeded, "no frame came");
            }
        }

        /// <summary>Applies the commands together, and once.</summary>
        public async Task<CommandResult> SubmitAsync(CommandBatch batch) =>
            (await AskAsync(new JoinRequest { Commands = batch }).ConfigureAwait(false)).CommandResult;

        public Task<CommandResult> SubmitAsync(params Command[] commands) =>
            SubmitAsync(new CommandBatch { Commands = { commands } });

        /// <summary>Answers the queries on one state. With <c>InChunks</c>, the answer may pass one message.</summary>
        public async Task<QueryBatchResult> QueryAsync(QueryBatch batch) =>
            (await AskAsync(new JoinRequest { Queries = batch }).ConfigureAwait(false)).QueryResult;

        /// <summary>If the server refuses the view, the old one stays.</summary>
        public async Task<ViewResult> SetViewAsync(View view) =>
            (await AskAsync(new JoinRequest { View = view }).ConfigureAwait(false)).ViewResult;

        /// <summary>
        /// Replaces the token without a break. Later streams use it too, until
        /// <see cref="SessionOptions.Token"/> gives a new one.
        /// </summary>
        public async Task<RenewResult> RenewAsync(string token) =>
            (await AskAsync(new JoinRequest { Renew = new Renew { Token = token.Trim() } })
                .ConfigureAwait(false)).RenewResult;

        /// <summary>Ends a player's streams of this world.</summary>
        public async Task<KickResult> KickAsync(Kick kick) =>
            (await AskAsync(new JoinRequest { Kick = kick }).ConfigureAwait(false)).KickResult;

        public Task<JoinResponse> AskAsync(JoinRequest request)
        {
            if (request.KindCase is JoinRequest.KindOneofCase.Heartbeat or JoinRequest.KindOneofCase.None)
                throw new ArgumentException("the request is of no kind that gets an answer");
            lock (gate)
            {
                Task<JoinResponse> answer = outbox.Add(request.Clone());
                if (end != null) outbox.FailAll(end);
                Notify();
                return answer;
            }
        }

        /// <summary>
        /// Takes the next whole frame, if one has come. After the session has ended and its frames are
        /// taken, it throws the reason.
        /// </summary>
        public bool TryNextFrame([NotNullWhen(true)] out Frame? frame)
        {
            lock (gate)
            {
                frame = null;
                if (!HasFrame()) return false;
                (frame, FrameArrival) = frames.Dequeue();
                taken++;
                Notify();
                return true;
            }
        }

        /// <summary>Waits for the next whole frame. Cancelling loses none.</summary>
        public async Task<Frame> NextFrameAsync(CancellationToken cancel = default)
        {
            Frame? frame = null;
            await UntilAsync(() => TryNextFrame(out frame), cancel).ConfigureAwait(false);
            return frame!;
        }

        /// <summary>Ends the stream. What is unanswered fails, and may or may not apply.</summary>
        public void Dispose()
        {
            End(new ThrongException(ErrorCode.Cancelled, "the session was closed"));
            lock (gate) frames.Clear();
        }

        private bool HasFrame() => frames.Count > 0 || (end == null ? false : throw end);

        private void End(Exception reason)
        {
            lock (gate)
            {
                end ??= reason;
                outbox.FailAll(end);
                Notify();
            }
            ending.Cancel();
        }

        private void Notify()
        {
            changed?.SetResult(true);
            changed = null;
        }

        // The condition is tried under the lock.
        private async Task UntilAsync(Func<bool> condition, CancellationToken cancel)
        {
            using var waking = cancel.Register(() => { lock (gate) Notify(); });
            while (true)
            {
                Task change;
                lock (gate)
                {
                    cancel.ThrowIfCancellationRequested();
                    if (condition()) return;
                    change = (changed ??= new(TaskCreationOptions.RunContinuationsAsynchronously)).Task;
                }
                await change.ConfigureAwait(false);
            }
        }
    }
}
