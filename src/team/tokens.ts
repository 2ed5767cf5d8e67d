import { createHash, randomBytes } from 'node:crypto';

export function newToken(kind: 'agent' | 'owner' | 'invite'): string {
  return `${kind}-${randomBytes(24).toString('hex')}`;
}

/** Tokens are random, so a fast hash without salt keeps them safe. */
export function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

/** A UUID that is always the same for these words: the id of something that must happen once. */
export function stableId(...words: string[]): string {
  return hashOf(JSON.stringify(words)).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}

export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}
