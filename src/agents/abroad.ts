import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Checkout, findCheckout } from '../git/checkout.ts';
import { writeWhole } from '../state/files.ts';
import type { AgentEvent } from './event.ts';

/**
 * hooks/agent.sh skips a closing event when the board of the session's project has no open call.
 * Once the session runs a command in another repository, a mark on that board stops it from doing so.
 */
export function noteAbroad({ kind, project, session }: AgentEvent, checkout: Checkout): void {
  if (!project || !session.pid || (kind !== 'before-shell' && kind !== 'session-end')) return;
  const home = findCheckout(project)?.stateDir;
  if (!home) return;
  const mark = join(home, 'calls', `.${session.pid}-abroad`);
  if (kind === 'session-end') rmSync(mark, { force: true });
  else if (home !== checkout.stateDir && existsSync(home)) writeWhole(mark, '');
}
