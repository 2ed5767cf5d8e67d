import type { ChildProcess, SpawnOptions } from 'node:child_process';
import { join } from 'node:path';
import type { Errand } from '../board/machines.ts';
import type { Checkout } from '../git/checkout.ts';

/** Starts src/sync-process.ts. The network stays out of the hooks, and a name lookup that hangs can be killed. */
export function launch(checkout: Checkout, job: Errand | 'keep', options: SpawnOptions): ChildProcess {
  const { spawn } = process.getBuiltinModule('node:child_process');
  // The hooks' launcher sets the certificates aside, since Node reads them at every start.
  const NODE_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS || process.env.MAJORDOMUS_EXTRA_CA_CERTS;
  const program = join(import.meta.dirname, 'sync-process.cjs');
  return spawn(process.execPath, [program, job, checkout.root, checkout.gitDir], {
    ...options,
    env: { ...process.env, NODE_EXTRA_CA_CERTS },
    windowsHide: true,
  });
}
