import { useId, type ReactNode } from 'react';
import './panel.css';

interface PanelProps {
  title: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, actions, children }: PanelProps): ReactNode {
  const titleId = useId();
  return (
    <section className="panel stack" aria-labelledby={titleId}>
      <header className="row">
        <h2 id={titleId}>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
