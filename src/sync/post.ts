// A post is a job that one process has at a time. It falls vacant when that process ends.
import { linkSync, rmSync, statSync, utimesSync } from 'node:fs';
import { type ProcessId, inspectProcess, isRunning } from '../board/peers/process.ts';
import { errnoOf } from '../failure.ts';
import { ifPresent, readText, writeWhole } from '../state/files.ts';
import { parseObject } from '../state/json-lines.ts';
import { SECOND } from '../text/duration.ts';

// For a holder in another pid namespace, which cannot be judged.
const LEASE = 30 * SECOND;

export function isFilled(file: string): boolean {
  const holder = parseObject<ProcessId>(readText(file));
  if (!holder) return false;
  return isRunning(holder) ?? Date.now() - (ifPresent(() => statSync(file).mtimeMs) ?? 0) < LEASE;
}

/** Gives the function that gives the post up, or undefined if it is filled. */
export function takePost(file: string): (() => void) | undefined {
  const holder = readText(file);
  if (isFilled(file)) return undefined;
  if (holder !== undefined && readText(file) === holder) rmSync(file, { force: true });
  const self = JSON.stringify(inspectProcess(process.pid)?.id);
  try {
    writeWhole(file, self, { place: linkSync });
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return undefined;
    throw error;
  }
  const renew = (): void => ifPresent(() => utimesSync(file, new Date(), new Date()));
  const timer = setInterval(renew, LEASE / 3).unref();
  return () => {
    clearInterval(timer);
    if (readText(file) === self) rmSync(file, { force: true });
  };
}
