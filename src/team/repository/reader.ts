// Runs in a thread of its own: the board's functions are synchronous and start git.
import { basename } from 'node:path';
import { openBoard, warningsOf } from '../../board/board.ts';
import { folderTest, overview } from '../../board/overview.ts';
import type { Checkout } from '../../git/checkout.ts';
import { settleLeftCarries } from '../../ledger/carries.ts';
import { type LedgerEvent, inOrder, recentEvents } from '../../ledger/ledger.ts';
import { send } from '../../mail/mail.ts';
import { overlapsAmong } from './overlaps.ts';
import type { RepositoryView } from './view.ts';

const SHOWN_EVENTS = 200;

/** Looks as nobody: it joins no board, renews no lease and collects nobody's mail. */
export class Reader {
  readonly #checkout: Checkout;

  constructor(checkout: Checkout) {
    this.#checkout = checkout;
  }

  async view(): Promise<RepositoryView> {
    const board = await openBoard(this.#checkout, {});
    const { peers, unheld, complete } = overview(board);
    const territories = peers
      .filter(({ live }) => live)
      .map(({ name, scope, paths }) => ({ name, scope, paths: paths.map(({ path }) => path) }));
    return {
      name: basename(this.#checkout.root),
      complete,
      warnings: warningsOf(board),
      peers,
      overlaps: overlapsAmong(territories, folderTest(this.#checkout)),
      unheld,
      ledger: (await this.ledger(0)).slice(-SHOWN_EVENTS).reverse(),
    };
  }

  async ledger(since: number): Promise<LedgerEvent[]> {
    const events = inOrder([...settleLeftCarries(this.#checkout), ...recentEvents(this.#checkout)]);
    return events.filter(({ ts }) => Date.parse(ts) >= since);
  }

  async tell(names: string[], from: string, text: string): Promise<void> {
    const wanted = names.map((name) => name.toLowerCase());
    for (const { name, live } of (await openBoard(this.#checkout, {})).peers) {
      if (live && wanted.includes(name.toLowerCase())) send(this.#checkout, name, { from, text });
    }
  }
}
