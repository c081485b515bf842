//! The lease in the catalog, for the processes of one machine.

use std::sync::Arc;

use super::{Keys, Leases, Lifetimes, TOKEN_PREFIX, holder};
use crate::coord::Result;
use crate::model::activity::LeaseState;
use crate::store;
use crate::store::catalog::{Catalog, Tx};

#[derive(Debug)]
pub struct LocalLeases {
    pub catalog: Arc<Catalog>,
    pub keys: Keys,
    pub lifetimes: Lifetimes,
}

impl LocalLeases {
    fn owns(&self, tx: &Tx<'_>, token: &str) -> store::Result<bool> {
        Ok(tx.key(&self.keys.lease)?.is_some_and(|(held, _)| held == token))
    }

    fn start_debounce(&self, tx: &Tx<'_>) -> store::Result<()> {
        match tx.key(&self.keys.debounce)? {
            Some(_) => Ok(()),
            None => tx.set_key(&self.keys.debounce, "1", self.lifetimes.debounce),
        }
    }
}

impl Leases for LocalLeases {
    fn acquire(&self, token: &str) -> Result<bool> {
        let Self { keys, lifetimes, .. } = self;
        Ok(self.catalog.write(|tx| {
            let beating = tx.key(&keys.heartbeat)?.is_some();
            if tx
                .key(&keys.lease)?
                .is_some_and(|(held, _)| beating || !held.starts_with(TOKEN_PREFIX))
            {
                return tx.set_key(&keys.rerun, "1", lifetimes.lease).map(|()| false);
            }
            tx.set_key(&keys.lease, token, lifetimes.lease)?;
            tx.set_key(&keys.heartbeat, token, lifetimes.heartbeat)?;
            tx.delete_key(&keys.rerun)?;
            tx.delete_key(&keys.debounce).map(|_| true)
        })?)
    }

    fn renew(&self, token: &str, lease_too: bool) -> Result<bool> {
        Ok(self.catalog.write(|tx| {
            if !self.owns(tx, token)? {
                return Ok(false);
            }
            if lease_too {
                tx.set_key(&self.keys.lease, token, self.lifetimes.lease)?;
            }
            tx.set_key(&self.keys.heartbeat, token, self.lifetimes.heartbeat).map(|()| true)
        })?)
    }

    fn release(&self, token: &str) -> Result<bool> {
        Ok(self.catalog.write(|tx| {
            if !self.owns(tx, token)? {
                return Ok(false);
            }
            tx.delete_key(&self.keys.lease)?;
            tx.delete_key(&self.keys.heartbeat)?;
            if !tx.delete_key(&self.keys.rerun)? {
                return Ok(false);
            }
            self.start_debounce(tx).map(|()| true)
        })?)
    }

    fn debounce(&self) -> Result<()> {
        Ok(self.catalog.write(|tx| self.start_debounce(tx))?)
    }

    fn state(&self) -> Result<LeaseState> {
        Ok(self.catalog.read(|tx| {
            let heartbeat = tx.key(&self.keys.heartbeat)?.is_some();
            Ok(LeaseState {
                holder: tx.key(&self.keys.lease)?.map(|(token, ttl)| holder(token, ttl, heartbeat)),
                rerun: tx.key(&self.keys.rerun)?.is_some(),
                debounce: tx.key(&self.keys.debounce)?.and_then(|(_, ttl)| ttl),
            })
        })?)
    }

    fn lifetimes(&self) -> Lifetimes {
        self.lifetimes
    }
}
