import { readFileSync, readlinkSync } from 'node:fs';
import { errnoOf, unlessItFails } from '../../failure.ts';

/** A pid alone is reused, and means another process in another pid namespace. */
export interface ProcessId {
  pid: number;
  start: string;
  namespace: string;
}

export interface ProcessFacts {
  id: ProcessId;
  parent: number;
  /** Its terminal, such as `pts/4`. */
  tty: string | undefined;
  sessionLeader: number | undefined;
  /** Its terminal's Ctrl-C reaches it. */
  inForeground: boolean;
}

const HAS_PROC = process.platform === 'linux';
let namespace: string | undefined;
let boot: string | undefined;

export function ownNamespace(): string {
  namespace ??=
    unlessItFails(() => readlinkSync('/proc/self/ns/pid'))?.replace(/\D/g, '') ?? process.platform;
  return namespace;
}

function ps(pid: number, columns: string): string | undefined {
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync('ps', ['-ww', '-o', columns, '-p', String(pid)], { encoding: 'utf8', env }).stdout?.trim();
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/** Undefined for a process that is gone or a zombie. */
export function inspectProcess(pid: number): ProcessFacts | undefined {
  if (!Number.isInteger(pid) || pid <= 0) return undefined;
  const id = (start: string): ProcessId => ({ pid, start, namespace: ownNamespace() });
  if (HAS_PROC) {
    const stat = unlessItFails(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
    const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!fields || /[ZX]/.test(fields[0] ?? '')) return undefined;
    boot ??= unlessItFails(() => readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8)) ?? '';
    const [, parent, group, sessionLeader, device = 0, foreground] = fields.map(Number);
    const minor = (device & 0xff) | ((device >> 12) & 0xfff00);
    const tty = device === 0 ? undefined : `${((device >> 8) & 0xfff) >= 136 ? 'pts/' : 'tty'}${minor}`;
    return {
      id: id(`${boot}-${fields[19]}`),
      parent: parent ?? 0,
      tty,
      sessionLeader,
      inForeground: group === foreground,
    };
  }
  if (!exists(pid)) return undefined;
  const row = process.platform === 'win32' ? '' : (ps(pid, 'state=,ppid=,tty=,lstart=') ?? '');
  const [state, parent, tty, ...start] = row.split(/\s+/);
  if (state?.startsWith('Z')) return undefined;
  return {
    id: id(start.join('-')),
    parent: Number(parent),
    tty: tty?.match(/^\w.*/)?.[0],
    sessionLeader: undefined,
    inForeground: state?.includes('+') === true,
  };
}

export function sameProcess(a: ProcessId | undefined, b: ProcessId | undefined): boolean {
  return a !== undefined && a.pid === b?.pid && a.start === b.start && a.namespace === b.namespace;
}

/** Undefined where the process cannot be judged from here. */
export function isRunning(id: ProcessId): boolean | undefined {
  return id.namespace === ownNamespace() ? sameProcess(id, inspectProcess(id.pid)?.id) : undefined;
}

/** When a process started. Linux counts that in hundredths of a second since boot. */
export function startTime({ start }: ProcessId): number {
  if (!HAS_PROC) return Date.parse(`${start.replaceAll('-', ' ')} UTC`);
  const ticks = (text = ''): number => Number(text.split('-').at(-1));
  return (
    Date.now() - process.uptime() * 1000 - (ticks(inspectProcess(process.pid)?.id.start) - ticks(start)) * 10
  );
}

/** A process's arguments. Outside Linux they are only split at spaces. */
export function commandLineOf(pid: number): string[] {
  if (!HAS_PROC) return (process.platform === 'win32' ? undefined : ps(pid, 'args=')?.split(' ')) ?? [];
  return unlessItFails(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').slice(0, -1)) ?? [];
}

/** This process's parent, its parent, and so on. */
export function* ancestors(): Generator<ProcessFacts> {
  for (let facts = inspectProcess(process.ppid); facts; facts = inspectProcess(facts.parent)) yield facts;
}

/** The first process of the terminal that we run in, if we do. */
export function ownTerminal(): ProcessId | undefined {
  const self = inspectProcess(process.pid);
  if (!self?.tty) return undefined;
  if (self.sessionLeader) return inspectProcess(self.sessionLeader)?.id;
  return [...ancestors()].findLast(({ tty }) => tty === self.tty)?.id;
}
