using System.Diagnostics.CodeAnalysis;
using System.Text.Json;
using Throng;
using Throng.V1;

/// <summary>A game loop on a session, or without one, on the time and the messages that it is given.</summary>
internal sealed class Game : IInputChannel
{
    private readonly Session? session;
    private readonly Mirror mirror = new();
    private readonly List<TaskCompletionSource<JoinResponse>> answers = [];
    private readonly List<JoinRequest> unsent = [];
    private Interpolator interpolator;
    private Predictor predictor;

    public Game(Session? session, ulong agent, double radius)
    {
        this.session = session;
        Respawn(agent, radius);
    }

    public double FrameArrival { get; private set; }

    [MemberNotNull(nameof(interpolator), nameof(predictor))]
    public void Respawn(ulong agent, double radius)
    {
        interpolator = new() { TeleportSpeed = 50 };
        predictor = new Predictor(session ?? (IInputChannel)this, agent, radius);
        if (session == null) predictor.Now = interpolator.Now = () => FrameArrival;
    }

    public Task<JoinResponse> AskAsync(JoinRequest request)
    {
        answers.Add(new());
        request.RequestId = (ulong)answers.Count;
        unsent.Add(request);
        return answers[^1].Task;
    }

    public void Receive(double seconds, JoinResponse response)
    {
        FrameArrival = seconds;
        if (response.Frame != null) Take(response.Frame);
        else if (response.Error == null) answers[(int)response.RequestId - 1].SetResult(response);
        else answers[(int)response.RequestId - 1].SetException(new IOException(response.Error.Message));
    }

    public object[] Render(double seconds, Point velocity)
    {
        FrameArrival = seconds;
        unsent.Clear();
        while (session != null && session.TryNextFrame(out Frame? frame)) Take(frame);

        predictor.Steer(velocity);
        Point? own = predictor.Update();
        double tick = interpolator.RenderTick();
        var picture = new
        {
            own = Pair(own),
            predicted_tick = predictor.Predicted?.Tick,
            predicted = Pair(predictor.Predicted?.Position),
            render_tick = tick,
            headings = mirror.Agents.Ids.ToDictionary(id => id, id => interpolator.Pose(id, tick)?.Heading),
            agents = mirror.Agents.Ids.ToDictionary(id => id, id => Pair(interpolator.Pose(id, tick)?.Position)),
        };
        return [JsonSerializer.Serialize(picture), .. unsent];
    }

    private static double[]? Pair(Point? point) => point is Point at ? [at.X, at.Y] : null;

    private void Take(Frame frame)
    {
        mirror.Apply(frame);
        interpolator.Add(frame, mirror);
        predictor.Reconcile(frame, mirror);
    }
}
