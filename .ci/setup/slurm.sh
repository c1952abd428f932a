# shellcheck shell=bash
# A Slurm cluster of one node, on loopback, with all its state in one folder.
apt_install slurmctld slurmd slurm-client munge
slurm_home=/tmp/bench-slurm
export SLURM_CONF=$slurm_home/slurm.conf
if ! { [ -f "$SLURM_CONF" ] && scontrol ping > /dev/null 2>&1; }; then
    rm -rf "$slurm_home"
    mkdir -m 755 "$slurm_home" "$slurm_home/state" "$slurm_home/spool"
    mungekey --create --keyfile "$slurm_home/munge.key"
    munged --force --key-file "$slurm_home/munge.key" --socket "$slurm_home/munge.socket" \
        --pid-file "$slurm_home/munge.pid" --log-file "$slurm_home/munge.log" --seed-file "$slurm_home/munge.seed"
    cat > "$SLURM_CONF" <<CONF
ClusterName=bench
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
AuthInfo=socket=$slurm_home/munge.socket
StateSaveLocation=$slurm_home/state
SlurmdSpoolDir=$slurm_home/spool
SlurmctldPidFile=$slurm_home/slurmctld.pid
SlurmdPidFile=$slurm_home/slurmd.pid
SlurmctldLogFile=$slurm_home/slurmctld.log
SlurmdLogFile=$slurm_home/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=2
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
    # The daemons listen on the address of the host's name. In a namespace of their own, that is loopback.
    unshare --uts sh -c 'hostname localhost && slurmctld && slurmd -N localhost'
fi
timeout 60 sbatch --wait --output /dev/null --wrap true > /dev/null
