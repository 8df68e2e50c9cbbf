import type { ReactNode } from 'react';
import { ApiError } from '../api.ts';
import type { Resource } from '../use-resource.ts';
import { Icon, type IconName } from './icon.tsx';
import { Failure } from './notice.tsx';

interface PageProps {
  title: string;
  parent?: { label: string; link: string };
  badges?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badges, about, actions, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · Stepwell`}</title>
      <header>
        <div>
          <div className="row">
            {parent && (
              <a className="parent" href={parent.link}>
                {parent.label}
              </a>
            )}
            <h1>{title}</h1>
            {badges}
          </div>
          {about && <div className="about">{about}</div>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Card(props: { title: string; actions?: ReactNode; padded?: boolean; children: ReactNode }): ReactNode {
  return (
    <section className="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.actions}
      </header>
      {props.padded ? <div className="padded stack">{props.children}</div> : props.children}
    </section>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="empty loading" role="status">
      <Icon name="running" />
      Loading…
    </div>
  );
}

/** Shows a resource once it is there, and goes on showing it under the error of a later read. */
export function Loaded<T>({ resource, children }: { resource: Resource<T>; children(data: T): ReactNode }): ReactNode {
  const { data, error, reload } = resource;
  const gone = error instanceof ApiError && error.status === 404;
  if (data !== undefined && !gone) {
    return (
      <>
        <Failure error={error} />
        {children(data)}
      </>
    );
  }
  if (!error) return <Loading />;
  return (
    <Empty icon="alert" title={gone ? 'Not found' : 'This could not be loaded'}>
      <p role="alert">{error.message}</p>
      <button type="button" onClick={reload}>
        Try again
      </button>
    </Empty>
  );
}
