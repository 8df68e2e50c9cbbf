import { createParser } from 'eventsource-parser';
import { useEffect, useReducer, useState } from 'react';
import type { ModelDelta, RunEvent } from '../../../src/plan/event.ts';
import { ApiError, path, request } from '../api.ts';
import { Story } from './story.ts';

const paintMs = 60;
const reconnectMs = 1000;

/**
 * Follows a run's events into a story, which changes in place. `onTurningPoint` is called when the run's status may
 * have changed. A browser has six connections to a server, so a hidden tab gives its own up.
 */
export function useStory(id: string, onTurningPoint: () => void): Story {
  const [feed] = useState(() => ({ story: new Story(), lastId: '' }));
  const [, paint] = useReducer((frame: number) => frame + 1, 0);

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let turned = false;
    const take = (event: RunEvent | ModelDelta): void => {
      feed.story.add(event);
      turned ||= /^(turn|wait|hook)\./.test(event.type);
      timer ??= setTimeout(() => {
        if (turned) onTurningPoint();
        [timer, turned] = [undefined, false];
        paint();
      }, paintMs);
    };
    const read = async (signal: AbortSignal): Promise<void> => {
      const headers = { accept: 'text/event-stream', 'last-event-id': feed.lastId };
      const { body } = await request(path`/runs/${id}/events?follow=forever`, { headers, signal });
      const parser = createParser({
        onEvent(message): void {
          feed.lastId = message.id ?? feed.lastId;
          take(JSON.parse(message.data));
        },
      });
      await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: parser.feed }), { signal });
    };
    const follow = async (signal: AbortSignal): Promise<void> => {
      while (!signal.aborted) {
        // The page's own read of the run reports an outage.
        const error = await read(signal).catch((thrown: unknown) => thrown);
        if (error instanceof ApiError && [401, 404].includes(error.status)) return;
        await new Promise((resolve) => setTimeout(resolve, reconnectMs));
      }
    };
    let following = new AbortController();
    const restart = (): void => {
      following.abort();
      following = new AbortController();
      if (!document.hidden) void follow(following.signal);
    };
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      document.removeEventListener('visibilitychange', restart);
      following.abort();
      clearTimeout(timer);
    };
  }, [id, feed, onTurningPoint]);

  return feed.story;
}
