// Matches detections to tracks, and forgets a track that has not been seen for a while.
import { capture } from "./camera.ts";
import { Track } from "./track.ts";

export class Tracker {
  private readonly tracks = new Map<number, Track>();

  async step(frame: number): Promise<number> {
    for (const detection of await capture(frame)) {
      const track = this.tracks.get(detection.id);
      if (track) track.update(detection, frame);
      else this.tracks.set(detection.id, new Track(detection, frame));
    }
    let total = 0;
    for (const [id, track] of this.tracks) {
      if (frame - track.lastSeen > 2) this.tracks.delete(id);
      else total += track.score();
    }
    return total;
  }
}
