export interface Paging {
  /** 50 if absent; 1,000 at most. */
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
}

export interface Page<T> {
  items: T[];
  next: string | null;
}

export const largestPage = 1000;
