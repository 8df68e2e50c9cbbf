import type { ReactNode } from 'react';

const ring = 'M8 1.75a6.25 6.25 0 1 0 .01 0z';

const shapes = {
  workflows: 'M5.5 1.75h5v3.5h-5zM1.75 10.75h5v3.5h-5zM9.25 10.75h5v3.5h-5zM8 5.25V8M4.25 10.75V8h7.5v2.75',
  runs: 'M4.5 2.75v10.5L13 8z',
  inbox: 'M1.75 9 4 3h8l2.25 6v4H1.75zM1.75 9H5.5l1 1.75h3l1-1.75h3.75',
  experiments: 'M5.5 2h5M6.5 2v4.5L2.75 13a.7.7 0 0 0 .6 1h9.3a.7.7 0 0 0 .6-1L9.5 6.5V2M4.5 10.25h7',
  completed: `${ring}M5.25 8.25l2 2 3.5-4`,
  failed: `${ring}M5.75 5.75l4.5 4.5m0-4.5-4.5 4.5`,
  running: 'M8 1.75A6.25 6.25 0 1 0 14.25 8',
  waiting: `${ring}M8 4.75V8l2.25 1.5`,
  skipped: `${ring}M5.25 8h5.5`,
  stopped: `${ring}M6.25 6.25h3.5v3.5h-3.5z`,
  pending: ring,
  alert: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1',
  external: 'M6.5 3h-3.5v10h10V9.5M9.5 2.5h4v4M13.5 2.5 7.5 8.5',
  file: 'M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  close: 'M4 4l8 8M12 4l-8 8',
};

export type IconName = keyof typeof shapes;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={shapes[name]} />
    </svg>
  );
}
