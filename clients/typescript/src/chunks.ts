import { merge } from "@bufbuild/protobuf";
import { type Frame, FrameSchema } from "./gen/index.js";

/** Joins chunks into frames. */
export class FrameAssembler {
  #partial: Frame | undefined;

  /** The whole frame, if this chunk completes it. */
  add(chunk: Frame): Frame | undefined {
    const frame = this.#partial ?? chunk;
    if (frame !== chunk) merge(FrameSchema, frame, chunk);
    this.#partial = frame.lastChunk ? undefined : frame;
    return frame.lastChunk ? frame : undefined;
  }
}
