#nullable enable
using System;
using System.IO;
using System.Net.WebSockets;
using System.Threading;
using System.Threading.Tasks;

namespace Throng
{
    /// <summary>
    /// One WebSocket connection. There is at most one send and one receive in progress. Any exception
    /// counts as a broken connection.
    /// </summary>
    public interface IMessageSocket : IDisposable
    {
        Task ConnectAsync(Uri address, CancellationToken cancel);
        Task SendAsync(byte[] message, CancellationToken cancel);
        /// <summary>A whole binary message, which stays valid until the next call.</summary>
        Task<ArraySegment<byte>> ReceiveAsync(CancellationToken cancel);
    }

    /// <summary>The runtime's own WebSocket.</summary>
    public sealed class StandardSocket : IMessageSocket
    {
        private const int MostMessageBytes = 4 << 20;

        private readonly ClientWebSocket socket = new();
        private byte[] buffer = new byte[16 << 10];

        /// <summary>For a proxy, a client certificate, or an authority of your own.</summary>
        public ClientWebSocketOptions Options => socket.Options;

        public Task ConnectAsync(Uri address, CancellationToken cancel)
        {
            // A proxy would take this address for its own.
            if (address.IsLoopback) Options.Proxy = null;
            return socket.ConnectAsync(address, cancel);
        }

        public Task SendAsync(byte[] message, CancellationToken cancel) =>
            socket.SendAsync(new ArraySegment<byte>(message), WebSocketMessageType.Binary, true, cancel);

        public async Task<ArraySegment<byte>> ReceiveAsync(CancellationToken cancel)
        {
            for (int size = 0; size < MostMessageBytes;)
            {
                if (size == buffer.Length) Array.Resize(ref buffer, 2 * size);
                var part = await socket.ReceiveAsync(buffer.AsMemory(size), cancel).ConfigureAwait(false);
                if (part.MessageType == WebSocketMessageType.Close)
                    throw new IOException($"it was closed: {socket.CloseStatusDescription}");
                if (part.MessageType == WebSocketMessageType.Text)
                    throw new IOException("a message is text");
                size += part.Count;
                if (part.EndOfMessage) return new ArraySegment<byte>(buffer, 0, size);
            }
            throw new IOException($"a message has more than {MostMessageBytes} bytes");
        }

        public void Dispose() => socket.Dispose();
    }
}
