// A crowd that walks to a point, on nothing but generated stubs. Run it with a server's address.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	throngv1 "throng/gen/throng/v1"
)

const (
	world = "go-crowd"
	size  = 25
)

func main() {
	address := "127.0.0.1:50051"
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	if err := run(address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	// Debian's gRPC is older than grpc.NewClient and the insecure package, which replace these.
	connection, err := grpc.Dial(address, grpc.WithInsecure())
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	// A proxy routes on this header.
	ctx = metadata.AppendToOutgoingContext(ctx, "x-throng-world", world)

	worlds := throngv1.NewWorldServiceClient(connection)
	if _, err := worlds.CreateWorld(ctx, &throngv1.CreateWorldRequest{World: world}); err != nil {
		return err
	}
	defer worlds.DeleteWorld(ctx, &throngv1.DeleteWorldRequest{World: world})

	// Events start with a stream's first frame, so wait for that before giving the order.
	simulation := throngv1.NewSimulationServiceClient(connection)
	stream, err := simulation.Watch(ctx, &throngv1.WatchRequest{World: world})
	if err != nil {
		return err
	}
	if _, err := nextFrame(stream); err != nil {
		return err
	}
	order := &throngv1.SubmitRequest{World: world, Batch: crowd()}
	if _, err := simulation.Submit(ctx, order); err != nil {
		return err
	}

	for arrived := 0; ; {
		frame, err := nextFrame(stream)
		if err != nil {
			return err
		}
		for _, event := range frame.Events {
			if event.Kind == throngv1.EventKind_EVENT_KIND_ARRIVED {
				arrived++
			}
		}
		if arrived == size {
			agents := frame.Agents
			fmt.Printf("%d agents arrived; agent %d stands at (%.1f, %.1f)\n",
				arrived, agents.Ids[0], agents.X[0], agents.Y[0])
			return nil
		}
	}
}

// crowd spawns a square of agents that all have one destination.
func crowd() *throngv1.CommandBatch {
	rally := &throngv1.Destination{Position: &throngv1.Vec2{X: 10, Y: 2}, Speed: 8}
	batch := &throngv1.CommandBatch{}
	for n := 0; n < size; n++ {
		agent := &throngv1.Agent{
			Id:       uint64(n + 1),
			Position: &throngv1.Vec2{X: float32(n % 5), Y: float32(n / 5)},
			Radius:   proto.Float32(0.4),
			Intent:   &throngv1.Agent_Destination{Destination: rally},
		}
		spawn := &throngv1.Command_Spawn{Spawn: agent}
		batch.Commands = append(batch.Commands, &throngv1.Command{Kind: spawn})
	}
	return batch
}

// nextFrame joins the chunks of one frame.
func nextFrame(stream throngv1.SimulationService_WatchClient) (*throngv1.Frame, error) {
	frame := &throngv1.Frame{}
	for !frame.LastChunk {
		response, err := stream.Recv()
		if err != nil {
			return nil, err
		}
		proto.Merge(frame, response.Frame)
	}
	return frame, nil
}
