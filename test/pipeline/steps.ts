export const set = (name, fields) => ({ name, type: 'transform.set', with: { fields } });

/** A request to a path of the mock server. */
export const http = (name, path, settings = {}) => ({
  name,
  type: 'action.http',
  with: { url: `$HTTP${path}`, ...settings },
});

/** Runs a pipeline that is given without its name. */
export const runnerOf =
  (stepwell) =>
  (pipeline, input = {}) =>
    stepwell.run({ name: 'test', ...pipeline }, { input });
