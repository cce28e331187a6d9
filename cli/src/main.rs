fn main() -> std::process::ExitCode {
    xpia_cli::main(std::env::args_os()).into()
}
