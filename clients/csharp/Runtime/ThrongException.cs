#nullable enable
using System;

namespace Throng
{
    /// <summary>The canonical gRPC codes.</summary>
    public enum ErrorCode
    {
        Cancelled = 1,
        Unknown,
        InvalidArgument,
        DeadlineExceeded,
        NotFound,
        AlreadyExists,
        PermissionDenied,
        ResourceExhausted,
        FailedPrecondition,
        Aborted,
        OutOfRange,
        Unimplemented,
        Internal,
        Unavailable,
        DataLoss,
        Unauthenticated,
    }

    /// <summary>If the server refused, the message is the server's own.</summary>
    public sealed class ThrongException : Exception
    {
        public ThrongException(ErrorCode code, string message, Exception? cause = null)
            : base(message, cause) => Code = code;

        internal ThrongException(V1.Error error) : this((ErrorCode)error.Code, error.Message) { }

        public ErrorCode Code { get; }
    }
}
