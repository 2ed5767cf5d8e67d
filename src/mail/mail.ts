import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { ifPresent, listFolder, readText, uniqueWord, writeWhole } from '../state/files.ts';
import { parseObject } from '../state/json-lines.ts';
import { printable } from '../text/printable.ts';

/** With `from`, a peer's own words. Without, a notice from majordomus. */
export interface Letter {
  at: number;
  text: string;
  from?: string;
}

function boxOf(checkout: Checkout, peer: string): string {
  return join(checkout.stateDir, 'mail', peer);
}

export function send(checkout: Checkout, to: string, letter: Omit<Letter, 'at'>): void {
  const file = join(boxOf(checkout, to), 'new', `${uniqueWord()}.json`);
  writeWhole(file, JSON.stringify({ v: 1, at: Date.now(), ...letter }));
}

/** A peer's unread letters, oldest first. Of several hooks that ask at once, one gets each. */
export function collect(checkout: Checkout, peer: string): Letter[] {
  const box = boxOf(checkout, peer);
  const names = listFolder(join(box, 'new')).sort();
  if (names.length > 0) mkdirSync(join(box, 'read'), { recursive: true });
  return names.flatMap((name) => {
    const read = join(box, 'read', name);
    const ours = ifPresent(() => (renameSync(join(box, 'new', name), read), true));
    const letter = ours ? parseObject<Letter>(readText(read)) : undefined;
    return typeof letter?.text === 'string' ? [letter] : [];
  });
}

export function discardMail(checkout: Checkout, peer: string): void {
  rmSync(boxOf(checkout, peer), { recursive: true, force: true });
}

export function showLetter({ from, text }: Letter): string {
  if (from === undefined) return `majordomus: ${printable(text)}`;
  return `Message from the peer ${printable(from)}: ${printable(JSON.stringify(text))}`;
}
