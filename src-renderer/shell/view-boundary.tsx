import { Component, type ReactNode } from 'react';

interface Props {
  /** The view is tried again when this changes. */
  data: unknown;
  children: ReactNode;
}

/** A view that cannot be drawn says why, and leaves the rest of the window working. */
export class ViewBoundary extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate(before: Props): void {
    if (this.state.error && before.data !== this.props.data) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    return this.state.error ? (
      <p className="pending" role="alert">
        This view cannot be drawn: {this.state.error.message}
      </p>
    ) : (
      this.props.children
    );
  }
}
