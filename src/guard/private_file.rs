//! Files that only their owner may read: sessions and audit logs. Elsewhere than on Unix, the folder decides.

use std::fs::{File, Metadata, OpenOptions};
use std::io;

/// A named pipe that nobody reads fails to open, rather than blocks.
pub(super) fn options() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(rustix::fs::OFlags::NONBLOCK.bits().cast_signed());
    }
    options
}

/// Takes others' rights away, unless they may have written to the file already.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(super) fn keep_private(file: &File, metadata: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        if metadata.mode() & 0o022 != 0 && metadata.len() > 0 {
            return Err(io::Error::other("other users can write to it; if none has, set its mode to 600"));
        }
        if metadata.mode() & 0o077 != 0 {
            file.set_permissions(PermissionsExt::from_mode(0o600))?;
        }
    }
    Ok(())
}

/// Fails if the disk, or the limit on a file's size, has no room for `bytes` more.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(super) fn check_room(file: &File, bytes: u64) -> io::Result<()> {
    #[cfg(unix)]
    if let Some(metadata) = Some(file.metadata()?).filter(Metadata::is_file) {
        use rustix::process::{Resource, getrlimit};
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < metadata.len() + bytes) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // Some file systems report no size at all.
        let disk = rustix::fs::fstatvfs(file).ok().filter(|disk| disk.f_blocks > 0);
        if disk.is_some_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < bytes) {
            return Err(io::ErrorKind::StorageFull.into());
        }
    }
    Ok(())
}
