import { useEffect, useId, useRef, type ReactNode } from 'react';
import './panel.css';

interface PanelProps {
  title: ReactNode;
  actions?: ReactNode;
  /** Outlines the panel, scrolls to it and moves the focus there. */
  highlighted?: boolean;
  children: ReactNode;
}

export function Panel({ title, actions, highlighted, children }: PanelProps): ReactNode {
  const titleId = useId();
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!highlighted) return;
    section.current?.focus({ preventScroll: true });
    section.current?.scrollIntoView({ block: 'center' });
  }, [highlighted]);
  return (
    <section
      ref={section}
      className={`panel stack ${highlighted ? 'highlighted' : ''}`}
      aria-labelledby={titleId}
      tabIndex={highlighted ? -1 : undefined}
    >
      <header className="row">
        <h2 id={titleId}>{title}</h2>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
