import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app.tsx';
import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';

// Scrolling a page must not change the figure in the field under the pointer.
addEventListener(
  'wheel',
  ({ target }) => target instanceof HTMLInputElement && target.type === 'number' && target.blur(),
);

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
