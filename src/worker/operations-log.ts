import type { Logger as TemporalLogger } from '@temporalio/worker';
import { type Level, type Logger, pino } from 'pino';
import type { Observer } from '../activities/services.ts';

/** One JSON object a line, on standard error. */
export function createLog(level: Level): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}

/** Temporal's routine notes count as debugging. */
export function temporalLogger(log: Logger): TemporalLogger {
  const at =
    (level: Level): TemporalLogger['info'] =>
    (message, { error, taskToken, ...meta } = {}) =>
      log[level]({ ...meta, err: error }, message);
  const logger = { trace: at('trace'), debug: at('trace'), info: at('debug'), warn: at('warn'), error: at('error') };
  return { ...logger, log: (level, ...rest) => logger[level.toLowerCase() as keyof typeof logger](...rest) };
}

/** Logs what happened to runs, never their inputs, outputs or messages. */
export function logEvents(log: Logger): Observer['recorded'] {
  return ({ id: run, workflow }, events) => {
    for (const { event } of events) {
      const about = { run, workflow, turn: event.turn, step: event.step };
      if (event.type === 'turn.ended') {
        log.info({ ...about, status: event.status, code: event.error?.code, usage: event.usage }, event.type);
      } else if ('error' in event && event.error && event.type !== 'step.exhausted')
        log.warn({ ...about, code: event.error.code }, event.type);
      else log.debug(about, event.type);
    }
  };
}
