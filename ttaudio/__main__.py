from ttaudio.cli import main

main()
