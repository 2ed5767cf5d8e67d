import { closeSync, openSync, readFileSync, readSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { checkedOutContent } from '../git/objects.ts';
import { ABSENT, Mode, type Version, idOf, modeOf } from '../git/version.ts';
import type { FileState } from '../git/work-tree.ts';
import { ifPresent, writeWhole } from '../state/files.ts';

// Plain files outside git's object store: no push, bundle or clone can take them along.
function fileOf(checkout: Checkout, version: Version): string {
  return join(checkout.stateDir, 'snapshots', 'contents', idOf(version));
}

/** Keeps a file's content, for no more readers than the file has, or renews it if it is kept already. */
export function keep(
  checkout: Checkout,
  { version, content, permissions }: Omit<FileState, 'changedAt'>,
): void {
  if (!content) return;
  const file = fileOf(checkout, version);
  const now = new Date();
  if (!ifPresent(() => (utimesSync(file, now, now), true))) writeWhole(file, content, { mode: permissions });
}

/** The bytes of a version as they were on disk: from a snapshot, or else from git. They go into `space` if they fit. */
export function contentOf(
  checkout: Checkout,
  path: string,
  version: Version,
  space?: Buffer,
): Buffer | undefined {
  if (version === ABSENT) return Buffer.alloc(0);
  if (modeOf(version) === Mode.submodule) return undefined;
  return (
    ifPresent(() => readInto(fileOf(checkout, version), space)) ?? checkedOutContent(checkout, path, version)
  );
}

function readInto(file: string, space: Buffer | undefined): Buffer {
  if (!space) return readFileSync(file);
  const descriptor = openSync(file, 'r');
  try {
    const size = readSync(descriptor, space);
    return size < space.length ? space.subarray(0, size) : readFileSync(file);
  } finally {
    closeSync(descriptor);
  }
}

export function permissionsOf(checkout: Checkout, version: Version): number | undefined {
  return version === ABSENT
    ? undefined
    : statSync(fileOf(checkout, version), { throwIfNoEntry: false })?.mode;
}
