import type { DeploymentLink } from '../../client/deployment-link.ts';
import {
  dropUnusedDatasets,
  type Listing,
  loadContent,
  loadListing,
  saveContents,
  saveDataset,
} from '../../store/datasets.ts';
import type { DatasetInfo, DatasetSource } from '../evaluations.ts';
import { BrokenExample, type Example, readExample } from './example.ts';
import { readDataset } from './source.ts';

export function exampleOf(path: string): string {
  return path.slice(0, path.indexOf('/'));
}

/** Stores the contents of a folder or ZIP, and gives their listing. */
export async function importDataset(link: DeploymentLink, source: DatasetSource): Promise<Listing> {
  await link.withStore((store) => store.write(dropUnusedDatasets));
  return link.withStore((store) => saveContents(store, readDataset(source)));
}

/** A dataset in the store. It holds the names of the files, and reads one only when asked. */
export class StoredDataset {
  readonly #examples = new Map<string, Listing>();

  private constructor(
    private readonly link: DeploymentLink,
    readonly id: string,
    readonly listing: Listing,
  ) {
    for (const [path, hash] of listing) {
      const name = exampleOf(path);
      const files: Listing = this.#examples.get(name) ?? new Map();
      this.#examples.set(name, files.set(path.slice(name.length + 1), hash));
    }
  }

  static async open(link: DeploymentLink, id: string): Promise<StoredDataset> {
    return new StoredDataset(link, id, await link.withStore(({ db }) => loadListing(db, id)));
  }

  static async upload(link: DeploymentLink, source: DatasetSource): Promise<StoredDataset> {
    const listing = await importDataset(link, source);
    const id = await link.withStore((store) => store.write((tx) => saveDataset(tx, listing)));
    return new StoredDataset(link, id, listing);
  }

  readonly content = (hash: string): Promise<Buffer> => this.link.withStore(({ db }) => loadContent(db, hash));

  example(name: string): Promise<Example> {
    return readExample(name, this.#examples.get(name) ?? new Map(), this.content);
  }

  /** Examples come by `rowOrder`, then by name. */
  async describe(): Promise<DatasetInfo> {
    const byName = new Intl.Collator('en', { numeric: true });
    const rows: { order: number; info: DatasetInfo['examples'][number] }[] = [];
    for (const name of [...this.#examples.keys()].sort(byName.compare)) {
      try {
        const { rowOrder, annotation } = (await this.example(name)).meta;
        rows.push({ order: rowOrder ?? Number.MAX_VALUE, info: { name, ...(annotation && { annotation }) } });
      } catch (error) {
        if (!(error instanceof BrokenExample)) throw error;
        rows.push({ order: Number.MAX_VALUE, info: { name, problem: error.message } });
      }
    }
    return { id: this.id, examples: rows.sort((a, b) => a.order - b.order).map(({ info }) => info) };
  }
}
