import { type Overview, overview } from '../board/overview.ts';
import type { Visit } from './visit.ts';

export async function context({ board, paths }: Visit, typed: readonly string[]): Promise<Overview> {
  return overview(board, typed.length > 0 ? paths(typed) : undefined);
}
