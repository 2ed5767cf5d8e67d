import { inspectProcess } from '../board/peers/process.ts';
import type { Checkout } from '../git/checkout.ts';
import { mayHaveCredentials } from '../nextcloud/user-folders.ts';
import { uniqueWord } from '../state/files.ts';
import { launch } from './launch.ts';
import type { Sync } from './layout.ts';
import { isFilled } from './post.ts';
import { Store } from './store.ts';

/** Asks the clone's keeper to publish, and starts one if there is none. It never waits and never fails. */
export function wakeKeeper(checkout: Checkout, sync: Sync, after?: number): void {
  const store = new Store(checkout, sync);
  try {
    store.write('wanted', { word: uniqueWord(), after: after ? inspectProcess(after)?.id : undefined });
    startKeeper(checkout, store);
  } catch {
    // A full disk must not fail a commit or a tool call. The next exchange names it.
  }
}

export function startKeeper(checkout: Checkout, store: Store): void {
  if (!mayHaveCredentials() || isFilled(store.path('keeper'))) return;
  launch(checkout, 'keep', { detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref();
}
