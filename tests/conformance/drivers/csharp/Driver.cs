// Puts the C# client under the conformance list. driver.py describes the protocol.

using System.Net.Security;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using System.Text.RegularExpressions;
using Google.Protobuf;
using Throng;
using Throng.V1;

byte[][] connection = [];
Session? session = null;
Mirror mirror = new();
Queue<Task<IMessage>> answers = [];
Game? game = null;

while (Console.ReadLine()?.Split(' ') is [string operation, .. string[] words])
{
    try
    {
        object[] results = await Perform(operation, words.Select(Convert.FromBase64String).ToArray());
        Console.WriteLine(string.Join(' ', results.Select(Encode).Prepend("OK")));
    }
    catch (ThrongException error)
    {
        string code = Regex.Replace($"{error.Code}", "(?<=.)[A-Z]", "_$0").ToUpperInvariant();
        Console.WriteLine($"{code} {Encode(error.Message)}");
    }
}
session?.Dispose();

static string Text(byte[] word) => Encoding.UTF8.GetString(word);
static double Number(byte[] word) => double.Parse(Text(word));
static string Encode(object result) => Convert.ToBase64String(
    result is IMessage message ? message.ToByteArray() : Encoding.UTF8.GetBytes($"{result}"));
static async Task<IMessage> Widen<T>(Task<T> answer) where T : IMessage => await answer;

static StandardSocket Trusting(string authority)
{
    var socket = new StandardSocket();
    if (authority == "") return socket;
    socket.Options.RemoteCertificateValidationCallback = (_, certificate, chain, errors) =>
    {
        chain!.ChainPolicy.TrustMode = X509ChainTrustMode.CustomRootTrust;
        chain.ChainPolicy.CustomTrustStore.ImportFromPem(authority);
        return errors == SslPolicyErrors.RemoteCertificateChainErrors && chain.Build((X509Certificate2)certificate!);
    };
    return socket;
}

async Task<object[]> Perform(string operation, byte[][] words)
{
    switch (operation)
    {
        case "connect":
            connection = words;
            session?.Dispose();
            return [];
        case "join":
            await Join(Open.Parser.ParseFrom(words[0]), Number(words[1]), Text(words[2]) == "1");
            return [];
        case "send":
            JoinRequest request = JoinRequest.Parser.ParseFrom(words[0]);
            answers.Enqueue(request.KindCase switch
            {
                JoinRequest.KindOneofCase.Commands => Widen(session!.SubmitAsync(request.Commands)),
                JoinRequest.KindOneofCase.Queries => Widen(session!.QueryAsync(request.Queries)),
                JoinRequest.KindOneofCase.Renew => Widen(session!.RenewAsync(request.Renew.Token)),
                JoinRequest.KindOneofCase.Kick => Widen(session!.KickAsync(request.Kick)),
                _ => Widen(session!.SetViewAsync(request.View)),
            });
            return [];
        case "answer":
            return [await answers.Dequeue()];
        case "next_frame":
            Frame frame = await session!.NextFrameAsync();
            mirror.Apply(frame);
            return [frame, Mirrored(), session.Reconnects];
        case "leave":
            session!.Dispose();
            return [];
        case "play":
            game = new Game(Text(words[2]) == "1" ? null : session, (ulong)Number(words[0]), Number(words[1]));
            return [];
        case "respawn":
            game!.Respawn((ulong)Number(words[0]), Number(words[1]));
            return [];
        case "render":
            foreach (byte[][] arrival in words[3..].Chunk(2))
                game!.Receive(Number(arrival[0]), JoinResponse.Parser.ParseFrom(arrival[1]));
            return game!.Render(Number(words[0]), new Point(Number(words[1]), Number(words[2])));
        default:
            throw new ArgumentException($"there is no operation named {operation}");
    }
}

async Task Join(Open open, double reconnectMs, bool startAfresh)
{
    string tokenFile = Text(connection[6]);
    open.HeartbeatSeconds = Number(connection[1]) / 2000;
    open.Token = Text(connection[5]);
    session = await Session.JoinAsync(Text(connection[0]), open, new SessionOptions
    {
        Token = tokenFile == "" ? null : () => File.ReadAllTextAsync(tokenFile),
        ReconnectFor = TimeSpan.FromMilliseconds(reconnectMs),
        StartAfresh = startAfresh,
        Socket = () => Trusting(Text(connection[2])),
    });
    mirror = new Mirror();
    answers.Clear();
}

Frame Mirrored() => new()
{
    Epoch = mirror.Epoch,
    Tick = mirror.Tick,
    Agents = mirror.Agents,
    Obstacles = { mirror.Obstacles.Values },
    Entered = { mirror.Entered },
    Left = { mirror.Left },
    Despawned = { mirror.Despawned },
};
