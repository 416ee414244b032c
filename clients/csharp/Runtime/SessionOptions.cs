#nullable enable
using System;
using System.Threading.Tasks;

namespace Throng
{
    public sealed class SessionOptions
    {
        /// <summary>
        /// Asked for a token before each stream, in place of <c>Open.Token</c>. A session whose token
        /// has expired goes on if this gives another.
        /// </summary>
        public Func<Task<string>>? Token { get; set; }

        /// <summary>How long to keep trying after a break. With zero, a break ends the session.</summary>
        public TimeSpan ReconnectFor { get; set; } = TimeSpan.FromSeconds(30);

        /// <summary>
        /// If the events since the last frame are gone, or the world has a new epoch, go on from the
        /// newest state and do not fail.
        /// </summary>
        public bool StartAfresh { get; set; }

        /// <summary>For the first frame.</summary>
        public TimeSpan Timeout { get; set; } = TimeSpan.FromMinutes(2);

        /// <summary>Makes the socket of each stream.</summary>
        public Func<IMessageSocket> Socket { get; set; } = () => new StandardSocket();
    }
}
