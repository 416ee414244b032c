#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Throng.V1;

namespace Throng
{
    /// <summary>Requests, kept until they are answered so that a new stream can send them again.</summary>
    internal sealed class Outbox
    {
        // How many of a client's sequences a world remembers. An older resend would be refused.
        private const ulong Remembered = 256;

        private readonly Dictionary<ulong, Entry> entries = new();
        // Batches that name a tick can wait for long, and the rest must not crowd them out of the
        // world's memory meanwhile.
        private readonly Sender prompt = new();
        private readonly Sender scheduled = new();
        private readonly SortedSet<ulong> unanswered = new(); // Sequences of prompt.
        private ulong lastId;
        private ulong nextId = 1;

        /// <summary>Gives a batch a client id and sequence, unless it has its own.</summary>
        public Task<JoinResponse> Add(JoinRequest request)
        {
            request.RequestId = ++lastId;
            if (request.Commands is { ClientId: "", Sequence: 0 } batch)
            {
                Sender sender = batch.HasTick ? scheduled : prompt;
                batch.ClientId = sender.ClientId;
                batch.Sequence = ++sender.Sequence;
                if (!batch.HasTick) unanswered.Add(batch.Sequence);
            }
            var entry = new Entry(request);
            entries.Add(lastId, entry);
            return entry.Answer.Task;
        }

        /// <summary>The next to send, unless there is none or it must wait for answers.</summary>
        public JoinRequest? Next()
        {
            while (nextId <= lastId && !entries.ContainsKey(nextId)) nextId++;
            if (!entries.TryGetValue(nextId, out Entry entry)) return null;
            CommandBatch? batch = entry.Request.Commands;
            if (batch?.ClientId == prompt.ClientId && batch.Sequence - unanswered.Min >= Remembered)
                return null;
            nextId++;
            return entry.Request;
        }

        /// <summary>Joins the chunks of an answer. False while more are to come; the last then has all.</summary>
        public bool Assemble(JoinResponse response)
        {
            if (response.QueryResult is not { } chunk || !entries.TryGetValue(response.RequestId, out Entry entry))
                return true;
            entry.Chunks.AddRange(chunk.Results);
            chunk.Results.Clear();
            if (!chunk.More) chunk.Results.AddRange(entry.Chunks);
            return !chunk.More;
        }

        /// <summary>Removes one that has been answered.</summary>
        public Entry? Take(ulong requestId)
        {
            if (!entries.Remove(requestId, out Entry entry)) return null;
            CommandBatch? batch = entry.Request.Commands;
            if (batch?.ClientId == prompt.ClientId) unanswered.Remove(batch.Sequence);
            return entry;
        }

        /// <summary>Starts again from the oldest.</summary>
        public void Rewind()
        {
            nextId = entries.Count > 0 ? entries.Keys.Min() : lastId + 1;
            foreach (Entry entry in entries.Values) entry.Chunks.Clear();
        }

        public void FailAll(Exception reason)
        {
            foreach (ulong requestId in entries.Keys.ToList()) Take(requestId)!.Answer.SetException(reason);
        }

        internal sealed class Entry
        {
            public Entry(JoinRequest request) => Request = request;

            public JoinRequest Request { get; }
            // Of an answer that is not yet whole.
            public List<QueryResult> Chunks { get; } = new();
            // Whoever awaits it must not run under the session's lock.
            public TaskCompletionSource<JoinResponse> Answer { get; } =
                new(TaskCreationOptions.RunContinuationsAsynchronously);
        }

        private sealed class Sender
        {
            public string ClientId { get; } = Guid.NewGuid().ToString("N");
            public ulong Sequence { get; set; }
        }
    }
}
