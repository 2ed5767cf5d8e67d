// Who can be written to, and the one way by which a letter gets there.
import { type Board, othersOn } from '../board/board.ts';
import { personName } from '../board/peers/identity.ts';
import { Exit, Failure } from '../failure.ts';
import { listed } from '../text/printable.ts';
import { type Letter, MAX_LETTERS, lettersIn, send } from './mail.ts';

export interface Address {
  peer: string;
  /** Set for another machine. */
  machine?: string;
}

/** The live peers other than the caller. */
export function everyoneElse(board: Board): Address[] {
  return othersOn(board).map(({ name }) => ({ peer: name }));
}

export function addressOf(board: Board, name: string): Address {
  const others = everyoneElse(board);
  const found = others.find(({ peer }) => peer.toLowerCase() === name.toLowerCase());
  if (found) return found;
  if (board.me.names.includes(name)) throw new Failure(Exit.usage, `you are ${name} yourself`);
  // The person can hold files without ever having joined.
  if (name === personName()) return { peer: name };
  const hint =
    others.length > 0 ? `Live now: ${listed(others.map(({ peer }) => peer))}.` : 'No other peer is live.';
  if (board.peers.some((peer) => peer.name === name))
    throw new Failure(Exit.nothingToDo, `${name} is not live, and holds nothing`, hint);
  throw new Failure(Exit.usage, `there is no peer "${name}"`, hint);
}

/** False if the letter could not be left: the mailbox is full, or there is no way to it. */
export function deliver({ checkout }: Board, { peer, machine }: Address, letter: Letter): boolean {
  if (machine !== undefined || lettersIn(checkout, peer, 'new').length >= MAX_LETTERS) return false;
  send(checkout, peer, letter);
  return true;
}
