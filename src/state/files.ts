import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  unlinkSync,
  writeFileSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { errnoOf } from '../failure.ts';

/** Runs `read`, and gives undefined where its file or folder does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Runs a write that the work can do without, as on a full disk. */
export function unlessDiskFails<T>(write: () => T): T | undefined {
  try {
    return write();
  } catch (error) {
    if (error instanceof Error && 'syscall' in error) return undefined;
    throw error;
  }
}

export function readText(file: string): string | undefined {
  return ifPresent(() => readFileSync(file, 'utf8'));
}

/** The names in a folder, without the hidden ones, which are files still being written. */
export function listFolder(folder: string): string[] {
  return (ifPresent(() => readdirSync(folder)) ?? []).filter((name) => !name.startsWith('.'));
}

/** A word that no other process, in any pid namespace, makes at the same time. */
export function uniqueWord(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2, 10)}`;
}

/** Writes a file so that no reader sees half of it. `place` is `linkSync` where it must be new. */
export function writeWhole(
  file: string,
  data: string | Uint8Array,
  {
    mode,
    flush,
    place = renameSync,
  }: { mode?: number; flush?: boolean; place?: (draft: string, file: string) => void } = {},
): void {
  const draft = `${dirname(file)}/.draft-${uniqueWord()}`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    writeFileSync(draft, data, { mode, flush });
    place(draft, file);
  } finally {
    removeFile(draft);
  }
}

/** As `rmSync` with `force`, which takes a hook half a millisecond to load. */
export function removeFile(file: string): void {
  if (existsSync(file)) ifPresent(() => unlinkSync(file));
}

/** How long ago a file changed. One that does not exist is infinitely old. */
export function ageOf(file: string): number {
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? -Infinity);
}

/** Removes what has not changed in a folder for this long. */
export function removeOld(folder: string, age: number, spared?: string): void {
  for (const path of listFolder(folder).map((name) => join(folder, name))) {
    const changedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (path !== spared && Date.now() - changedAt > age) rmSync(path, { recursive: true, force: true });
  }
}
