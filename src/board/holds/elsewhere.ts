import { type Checkout, checkoutRootedAt } from '../../git/checkout.ts';
import { currentBranch } from '../../git/head.ts';
import { type Board, livePeersIn, othersOn } from '../board.ts';
import type { Hold } from './hold.ts';
import { type PathState, survey } from './survey.ts';

/** The other worktrees of this repository among these roots. A root that is gone holds nothing. */
export function siblingsAmong(board: Board, roots: readonly string[]): Checkout[] {
  const others = [...new Set(roots)].filter((root) => root !== board.checkout.root);
  return others
    .flatMap((root) => checkoutRootedAt(root) ?? [])
    .filter(({ commonDir }) => commonDir === board.checkout.commonDir);
}

/** The holds on these paths in sibling worktrees, looked at now. */
export function holdsElsewhere(board: Board, paths: readonly string[]): Map<string, Hold[]> {
  const holds = new Map<string, Hold[]>();
  if (paths.length === 0) return holds;
  for (const sibling of siblingsAmong(
    board,
    othersOn(board).flatMap((peer) => Object.keys(peer.checkouts)),
  )) {
    for (const state of survey(board, sibling, paths).paths) {
      holds.set(state.path, [
        ...(holds.get(state.path) ?? []),
        ...holdsSeenFromOutside(board, sibling, state),
      ]);
    }
  }
  return holds;
}

/** From another checkout, the peers that joined there also hold what nobody there was seen to change. */
export function holdsSeenFromOutside(board: Board, checkout: Checkout, state: PathState): Hold[] {
  const branch = currentBranch(checkout);
  const explained = state.holds.some(({ evidence }) => evidence !== 'inferred');
  return livePeersIn(board, checkout.root).flatMap((peer) => {
    const own = state.holds.find((hold) => hold.peer === peer.name && hold.evidence !== 'inferred');
    if (!own && (explained || !state.unexplained)) return [];
    const since = Math.max(state.since, peer.checkouts[checkout.root] ?? 0);
    const elsewhere = { checkout: checkout.root, branch, activeAt: peer.activeAt, since };
    return [
      { peer: peer.name, evidence: own?.evidence ?? 'observed', at: own?.at ?? state.since, elsewhere },
    ];
  });
}
