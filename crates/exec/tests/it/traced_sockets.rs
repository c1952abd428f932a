//! Which sockets count as servers outside a traced tree.

use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::path::Path;

use crate::traced_trees::with_own_path;
use crate::tracing::{folder_with, run};

fn servers(program: &str, cwd: &Path) -> Vec<String> {
    let script = format!("python3 -c 'from socket import *\n{program}'");
    run(&with_own_path(&script, cwd))
        .servers
        .into_iter()
        .collect()
}

#[test]
#[ignore = "needs Python"]
fn a_server_that_was_already_running_is_named() {
    let (_temp, folder) = folder_with(&[]);
    let path = folder.join("socket");
    let _by_path = UnixListener::bind(&path).unwrap();
    let name = format!("bench-test-{}", std::process::id());
    let _by_name =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [first, second] = listeners
        .each_ref()
        .map(|it| it.local_addr().unwrap().port());
    let program = format!(
        r#"
socket(AF_UNIX).connect("socket")
socket(AF_UNIX).connect("\0{name}")
socket().connect(("127.0.0.1", {first}))
create_connection(("127.0.0.1", {second}), timeout=30)"#
    );
    let mut expected = [
        path.display().to_string(),
        format!("@{name}"),
        format!("127.0.0.1:{first}"),
        format!("127.0.0.1:{second}"),
    ];
    expected.sort();
    assert_eq!(servers(&program, &folder), expected);

    if let Ok(listener) = TcpListener::bind("[::1]:0") {
        let port = listener.local_addr().unwrap().port();
        let program = format!(r#"create_connection(("::1", {port}), timeout=30)"#);
        assert_eq!(servers(&program, &folder), [format!("[::1]:{port}")]);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_trees_own_sockets_and_refused_connections_are_no_servers() {
    let (_temp, folder) = folder_with(&[]);
    let program = r#"
for host in ["127.0.0.1", ""]:
    own = create_server((host, 0))
    create_connection(("127.0.0.1", own.getsockname()[1]), timeout=30)
if has_dualstack_ipv6():
    own = create_server(("", 0), family=AF_INET6, dualstack_ipv6=True)
    create_connection(("127.0.0.1", own.getsockname()[1]))
own = create_server("socket", family=AF_UNIX)
socket(AF_UNIX).connect("./socket")
own = socket(type=SOCK_DGRAM)
own.bind(("127.0.0.1", 0))
socket(type=SOCK_DGRAM).connect(own.getsockname())
deaf = socket()
deaf.bind(("127.0.0.1", 0))
for timeout in [None, 30]:
    client = socket()
    client.settimeout(timeout)
    assert client.connect_ex(deaf.getsockname())
assert socket(AF_UNIX).connect_ex("missing")"#;
    assert_eq!(servers(program, &folder), [""; 0]);
}
