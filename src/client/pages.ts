import { largestPage, type Page, type Paging } from '../plan/page.ts';

/** Reads a list page by page, as one page of up to `most` items. */
export async function gatherPages<T>(
  read: (paging: Paging) => Promise<Page<T>>,
  most: number = Number.POSITIVE_INFINITY,
): Promise<Page<T>> {
  const items: T[] = [];
  let next: string | null = null;
  do {
    const page: Page<T> = await read({ cursor: next ?? undefined, limit: Math.min(most - items.length, largestPage) });
    items.push(...page.items);
    next = page.next;
  } while (next !== null && items.length < most);
  return { items, next };
}
