//! Working memory as large as the graph, made once for each thread rather than for each task.

use std::cell::RefCell;

use thread_local::ThreadLocal;

pub struct PerThread<'a, T: Send> {
    values: ThreadLocal<RefCell<T>>,
    make: Box<dyn Fn() -> T + Sync + 'a>,
}

impl<'a, T: Send> PerThread<'a, T> {
    pub fn new(make: impl Fn() -> T + Sync + 'a) -> Self {
        Self { values: ThreadLocal::new(), make: Box::new(make) }
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut self.values.get_or(|| RefCell::new((self.make)())).borrow_mut())
    }
}
