/**
 * Pairs as many left items as can be with distinct right items that fit them. Gives each right item's partner.
 * Taking the first fit is not enough: a loose item may take the only partner of an exact one.
 */
export function pairUp(
  lefts: number,
  rights: number,
  fits: (left: number, right: number) => boolean,
): (number | undefined)[] {
  const partners = new Array<number | undefined>(rights).fill(undefined);
  // What a failed search has visited stays a dead end until the pairs change.
  const visited = new Set<number>();
  const place = (left: number): boolean => {
    let right = partners.findIndex((partner, i) => partner === undefined && fits(left, i));
    for (let i = 0; right < 0 && i < rights; i++) {
      const partner = partners[i];
      if (partner === undefined || visited.has(i) || !fits(left, i)) continue;
      visited.add(i);
      if (place(partner)) right = i;
    }
    if (right >= 0) partners[right] = left;
    return right >= 0;
  };
  for (let left = 0; left < lefts; left++) if (place(left)) visited.clear();
  return partners;
}
